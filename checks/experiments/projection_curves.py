"""The experiments of Cao et al.: follow the residual's projections on three zonal harmonics, in R¹⁰."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from checks.execution.context import Context
from checks.model.figure import Plot, Series
from theory.kernels.kernel import named_kernel

if TYPE_CHECKING:
    from torch import Tensor

    from numerics.operators.kernels import Kernel
    from numerics.runtime.streams import Stream

DIM = 9
STEP = 1.0  # in the kernel's units; the largest eigenvalue is about 0.4


def _cosines(s: "Tensor") -> "Tensor":
    return (4 * s).cos() + (6 * s).cos()


def _even_powers(s: "Tensor") -> "Tensor":
    return 10 * (s**2 + s**4 + s**10)


@dataclass(frozen=True)
class Target:
    """Harmonics with these ``amplitudes``, each about its own pole; or else a ``profile`` of ⟨pole, x⟩."""

    degrees: tuple[int, ...]
    amplitudes: tuple[float, ...] = ()
    profile: Callable[["Tensor"], "Tensor"] | None = None


TARGETS = {
    "amplitudes 1, 1, 1": Target((1, 2, 4), (1, 1, 1)),
    "amplitudes 1, 3, 5": Target((1, 2, 4), (1, 3, 5)),
    "cosines": Target((2, 4, 6), profile=_cosines),
    "even powers": Target((2, 4, 6), profile=_even_powers),
}


@dataclass(frozen=True)
class Learner:
    """A real network of this width, or with none the infinite-width kernel, which starts from zero."""

    samples: int
    width: int | None
    steps: int
    seeds: int = 30

    @property
    def name(self) -> str:
        return f"{'kernel' if self.width is None else f'm = {self.width}'}, n = {self.samples}"

    @property
    def times(self) -> tuple[int, ...]:
        count = math.ceil(math.log(self.steps, 1.3)) + 1
        return (0, *np.unique(np.geomspace(1, self.steps, count).round().astype(int)).tolist())


SOURCE_SIZE = Learner(1000, 4096, 20_000, seeds=1)


def limit_learner(context: Context) -> Learner:
    return Learner(context.pick(quick=300, full=1000), None, 20_000)


def network_learner(context: Context) -> Learner:
    return context.pick(quick=Learner(200, 256, 300), full=Learner(300, 512, 2000))


@dataclass(frozen=True)
class Curves:
    """The share of each projection that is left, [seeds, times, degrees]: on the sample and on the sphere."""

    title: str
    degrees: tuple[int, ...]
    times: tuple[int, ...]
    training: np.ndarray
    population: np.ndarray

    def halving_times(self) -> np.ndarray:
        """[seeds, degrees], on the training points. Infinite if a projection has not halved by the end."""
        return first_crossing(np.array(self.times), self.training.swapaxes(1, 2), 0.5)

    def plot(self, *, population: bool = False) -> Plot:
        kinds = {"training": self.training} | ({"population": self.population} if population else {})
        series = []
        for kind, shares in kinds.items():
            middle = np.median(shares[:, 1:], axis=0)
            for column, k in enumerate(self.degrees):
                label, values = f"degree {k}, {kind}", middle[:, column].tolist()
                series.append(
                    Series(
                        label,
                        self.times[1:],
                        values,
                        "line" if kind == "training" else "points",
                        group=str(k),
                    )
                )
        return Plot(self.title, "steps", "share left, median over seeds", series, log_x=True)


def first_crossing(grid: np.ndarray, values: np.ndarray, level: float) -> np.ndarray:
    """Where the last axis first comes down to ``level``, interpolated on ``grid``; infinite if never."""
    below = values <= level
    after = below.argmax(-1)
    before = np.maximum(after - 1, 0)
    high, low = (np.take_along_axis(values, index[..., None], -1)[..., 0] for index in (before, after))
    part = (high - level) / np.where(after > 0, high - low, 1)
    return np.where(below.any(-1), grid[before] + part * (grid[after] - grid[before]), np.inf)


def follow(context: Context, learner: Learner, target: str, inputs: str = "uniform") -> Curves:
    """Every claim reads the same runs. Under the kernel, all targets share one eigendecomposition."""
    from checks.spectra.bridge import numeric_kernel

    names = tuple(TARGETS) if learner.width is None else (target,)
    runs = context.shared("experiment").sample(
        f"{learner.name}, {inputs}",
        _sample_projections,
        trials=learner.seeds,
        batch=5,
        kernel=numeric_kernel(named_kernel("relu-ntk-he")),
        learner=learner,
        targets=names,
        inputs=inputs,
    )[:, names.index(target)]
    shares = runs / runs[:, :, :1]
    title = f"{target}; {inputs} inputs; {learner.name}"
    return Curves(title, TARGETS[target].degrees, learner.times, shares[:, 0], shares[:, 1])


def _sample_projections(
    stream: "Stream",
    trials: int,
    *,
    kernel: "Kernel",
    learner: Learner,
    targets: tuple[str, ...],
    inputs: str,
) -> "Tensor":
    """[trials, targets, training or population, times, degrees]. Population projections are exact."""
    import torch

    from numerics.networks.projections import population_projections, zonal_coefficients, zonal_harmonics
    from numerics.networks.training import checkpoints, frozen_coefficients
    from numerics.networks.two_layer import HeNetwork
    from numerics.operators.products import kernel_matrix
    from numerics.spheres.samples import sphere_points

    n, times = learner.samples, learner.times
    x, drawn = draw_inputs(stream, trials, n, inputs), sphere_points(stream, trials, 3, dim=DIM)
    degrees = [TARGETS[name].degrees for name in targets]
    parts = zip(*(_labelled(TARGETS[name], x, drawn) for name in targets), strict=True)
    poles, y, whole = (torch.stack(part) for part in parts)
    harmonics = torch.stack([zonal_harmonics(x, *each) for each in zip(poles, degrees, strict=True)])
    if learner.width is None:
        matrix = kernel_matrix(kernel, x)
        coefficients = frozen_coefficients(matrix, y, step=STEP, times=times)
        spectrum = torch.stack([zonal_coefficients(kernel.function, x, each) for each in degrees])
        outputs = torch.einsum("gsti,sij->gstj", coefficients, matrix)
        learned = coefficients @ harmonics.mT * spectrum[:, None, None]  # by Funk–Hecke
    else:
        network = HeNetwork(stream, inputs=DIM + 1, width=learner.width, seeds=trials)
        seen = [
            (network(x).detach(), population_projections(network, poles[0], degrees[0]))
            for _ in checkpoints(network, x, y[0], step=STEP, times=times)
        ]
        outputs, learned = (torch.stack(part, 1)[None] for part in zip(*seen, strict=True))
    training = (y[:, :, None] - outputs) @ harmonics.mT / n
    return torch.stack([training, whole[:, None, None] - learned], 2).transpose(0, 1)


def _labelled(target: Target, x: "Tensor", drawn: "Tensor") -> tuple["Tensor", "Tensor", "Tensor"]:
    """The poles, the labels, and the target's projections over the whole sphere."""
    from numerics.networks.projections import harmonic_count, zonal_coefficients, zonal_harmonics

    if (profile := target.profile) is None:
        amplitudes = x.new_tensor(target.amplitudes)
        return drawn, amplitudes @ zonal_harmonics(x, drawn, target.degrees), amplitudes
    pole = drawn[:, :1]
    sizes = x.new_tensor([math.sqrt(harmonic_count(DIM, k)) for k in target.degrees])
    whole = sizes * zonal_coefficients(lambda angles: profile(angles.cos()), x, target.degrees)
    return pole.expand_as(drawn), profile((x * pole).sum(-1)), whole


NONUNIFORM = ("two hemispheres", "Gaussian", "three Gaussians")


def draw_inputs(stream: "Stream", trials: int, n: int, inputs: str) -> "Tensor":
    """Unit vectors [trials, n, 10]. Each trial draws its own means and covariances."""
    import torch

    from numerics.spheres.samples import sphere_points, unit_rows

    if inputs in ("uniform", "two hemispheres"):
        x = sphere_points(stream, trials, n, dim=DIM)
        if inputs == "two hemispheres":
            x[..., 0].copysign_(stream.uniform(trials, n) - 1 / 4)
        return x
    count = {"Gaussian": 1, "three Gaussians": 3}[inputs]
    means = 2 * stream.uniform(trials, count, 1, DIM + 1) - 1
    each = means + stream.normal(trials, 1, n, 20) @ stream.normal(trials, count, 20, DIM + 1)
    chosen = (count * stream.uniform(trials, 1, n, 1)).long()
    return unit_rows(torch.take_along_dim(each, chosen, 1)[:, 0])
