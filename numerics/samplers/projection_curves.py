"""The experiments of Cao et al.: follow the residual's projections on three zonal harmonics, in R¹⁰."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from numerics.networks.projections import (
    harmonic_count,
    population_projections,
    zonal_coefficients,
    zonal_harmonics,
)
from numerics.networks.training import checkpoints, frozen_coefficients
from numerics.networks.two_layer import HeNetwork
from numerics.operators.kernels import TorchKernel
from numerics.operators.products import kernel_matrix
from numerics.runtime.streams import Stream
from numerics.spheres.samples import sphere_points, unit_rows

_DIM = 9
_STEP = 1.0  # in the kernel's units; the largest eigenvalue is about 0.4


@dataclass(frozen=True)
class ZonalTarget:
    """Harmonics with these ``amplitudes``, each about its own pole; or else a ``profile`` of ⟨pole, x⟩."""

    degrees: tuple[int, ...]
    amplitudes: tuple[float, ...] = ()
    profile: Callable[[Tensor], Tensor] | None = None

    def labelled(self, x: Tensor, drawn: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The poles, the labels, and the target's projections over the whole sphere."""
        if (profile := self.profile) is None:
            amplitudes = x.new_tensor(self.amplitudes)
            return drawn, amplitudes @ zonal_harmonics(x, drawn, self.degrees), amplitudes
        pole = drawn[:, :1]
        sizes = x.new_tensor([math.sqrt(harmonic_count(_DIM, k)) for k in self.degrees])
        whole = sizes * zonal_coefficients(lambda angles: profile(angles.cos()), x, self.degrees)
        return pole.expand_as(drawn), profile((x * pole).sum(-1)), whole


TARGETS = {
    "P₁ + P₂ + P₄": ZonalTarget((1, 2, 4), (1, 1, 1)),
    "P₁ + 3P₂ + 5P₄": ZonalTarget((1, 2, 4), (1, 3, 5)),
    "cos 4s + cos 6s": ZonalTarget((2, 4, 6), profile=lambda s: (4 * s).cos() + (6 * s).cos()),
    "10(s² + s⁴ + s¹⁰)": ZonalTarget((2, 4, 6), profile=lambda s: 10 * (s**2 + s**4 + s**10)),
}


def projections(
    stream: Stream,
    trials: int,
    *,
    kernel: TorchKernel,
    n: int,
    width: int | None,
    times: Sequence[int],
    targets: Sequence[str],
    inputs: str,
) -> Tensor:
    """[trials, targets, training or population, times, degrees]. Population projections are exact.

    A real network of this width learns one target. With none, the kernel learns them all, from zero.
    """
    x, drawn = draw_inputs(stream, trials, n, inputs), sphere_points(stream, trials, 3, dim=_DIM)
    degrees = [TARGETS[name].degrees for name in targets]
    parts = zip(*(TARGETS[name].labelled(x, drawn) for name in targets), strict=True)
    poles, y, whole = (torch.stack(part) for part in parts)
    harmonics = torch.stack([zonal_harmonics(x, *each) for each in zip(poles, degrees, strict=True)])
    if width is None:
        matrix = kernel_matrix(kernel, x)
        coefficients = frozen_coefficients(matrix, y, step=_STEP, times=times)
        spectrum = torch.stack([zonal_coefficients(kernel.function, x, each) for each in degrees])
        outputs = torch.einsum("gsti,sij->gstj", coefficients, matrix)
        learned = coefficients @ harmonics.mT * spectrum[:, None, None]  # by Funk–Hecke
    else:
        network = HeNetwork(stream, inputs=_DIM + 1, width=width, seeds=trials)
        seen = [
            (network(x).detach(), population_projections(network, poles[0], degrees[0]))
            for _ in checkpoints(network, x, y[0], step=_STEP, times=times)
        ]
        outputs, learned = (torch.stack(part, 1)[None] for part in zip(*seen, strict=True))
    training = (y[:, :, None] - outputs) @ harmonics.mT / n
    return torch.stack([training, whole[:, None, None] - learned], 2).transpose(0, 1)


def draw_inputs(stream: Stream, trials: int, n: int, inputs: str) -> Tensor:
    """Unit vectors [trials, n, 10]. Each trial draws its own means and covariances."""
    if inputs in ("uniform", "two hemispheres"):
        x = sphere_points(stream, trials, n, dim=_DIM)
        if inputs == "two hemispheres":
            x[..., 0].copysign_(stream.uniform(trials, n) - 1 / 4)
        return x
    count = {"Gaussian": 1, "three Gaussians": 3}[inputs]
    means = 2 * stream.uniform(trials, count, 1, _DIM + 1) - 1
    each = means + stream.normal(trials, 1, n, 20) @ stream.normal(trials, count, 20, _DIM + 1)
    chosen = (count * stream.uniform(trials, 1, n, 1)).long()
    return unit_rows(torch.take_along_dim(each, chosen, 1)[:, 0])
