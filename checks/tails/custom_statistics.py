"""A user's torch function as a statistic."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from checks.tails.ranges import Case, Range
from checks.tails.statistics import Experiment, Statistic
from theory.errors import InputError

if TYPE_CHECKING:
    from torch import Tensor

    from numerics.runtime.streams import Stream


def custom_statistic(
    function: Callable[..., "Tensor | float"],
    ranges: Mapping[str, Range],
    *,
    name: str | None = None,
    batched: bool = False,
) -> Statistic:
    """``function(generator, **parameters)`` is one trial, drawn from that torch generator alone.

    If ``batched``, ``function(generator, trials, **parameters)`` gives that many at once, which is faster.
    """
    if reserved := sorted({"eps", "delta", "C"} & set(ranges)):
        raise InputError(
            f"{reserved[0]} is a name of the bound, so it cannot be a parameter of the statistic"
        )
    label = name or getattr(function, "__name__", "statistic")

    def experiment(case: Case) -> Experiment:
        arguments = {"function": function, "case": tuple(case.items()), "batched": batched}
        return Experiment(_call, arguments, 1 if batched else 2**13, divisible=False)

    return Statistic(
        name=label,
        meaning="the value of the function given",
        size=next(iter(ranges), ""),
        ranges=dict(ranges),
        names=dict.fromkeys(ranges, "one of its parameters"),
        values=dict,
        experiment=experiment,
    )


def _call(
    stream: "Stream",
    trials: int,
    *,
    function: Callable[..., Any],
    case: tuple[tuple[str, float], ...],
    batched: bool,
) -> "Tensor":
    import torch

    generator, parameters, before = stream.generator(), dict(case), torch.get_rng_state()
    if batched:
        values = torch.as_tensor(function(generator, trials, **parameters), dtype=torch.float64)
    else:
        drawn = (function(generator, **parameters) for _ in range(trials))
        values = torch.stack([torch.as_tensor(one, dtype=torch.float64).detach().squeeze() for one in drawn])
    if not torch.equal(before, torch.get_rng_state()):
        raise InputError(
            "the statistic used torch's global generator, so no seed can replay it: pass generator="
        )
    if values.shape != (trials,):
        shape = tuple(values.shape)
        raise InputError(f"a statistic is one number to a trial, but {trials} trials gave the shape {shape}")
    return values.detach().to(stream.device)
