"""A kernel as numerics sees it: a function of the angle between two inputs."""

from collections.abc import Callable
from dataclasses import dataclass

from torch import Tensor


@dataclass(frozen=True)
class WaveTerm:
    """θ^power · (cosine · cos(frequency·θ) + sine · sin(frequency·θ)), for θ in [0, π]."""

    power: int
    frequency: int
    cosine: float
    sine: float


@dataclass(frozen=True)
class TorchKernel:
    """``function`` maps angles in [0, π] to values. ``terms``, if known, sum to it and allow prefix sums."""

    function: Callable[[Tensor], Tensor]
    terms: tuple[WaveTerm, ...] | None = None
