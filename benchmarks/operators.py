"""AΦ by prefix sums against the dense torch product. Each side starts from the angles and Φ."""

import math
from collections.abc import Iterator

import torch
from torch import Tensor

from benchmarks.harness import Comparison
from checks.spectra.bridge import numeric_kernel
from numerics.operators.kernels import TorchKernel
from numerics.operators.products import circle_operator
from numerics.runtime.streams import Stream
from numerics.spheres.harmonics import fourier_modes
from numerics.spheres.samples import circle_angles
from theory.kernels.kernel import named_kernel

_DENSE_ENTRIES = 2**24  # the baseline does this many, and its time is scaled up
_STRIP_ENTRIES = 2**18  # at a time: faster than the whole matrix at once, so fairer


def dense_product(kernel: TorchKernel, angles: Tensor, modes: Tensor, rows: int) -> None:
    """The first ``rows`` rows of AΦ, from the entries of A."""
    for strip in angles[..., :rows].split(max(1, _STRIP_ENTRIES // angles.numel()), dim=-1):
        distances = (strip[..., :, None] - angles[..., None, :]).abs()
        kernel.function(torch.minimum(distances, 2 * math.pi - distances)) @ modes / angles.shape[-1]


def compare(kernel: TorchKernel, trials: int, size: int, max_degree: int, target: float | None) -> Comparison:
    angles = circle_angles(Stream(0), trials, size)
    modes = fourier_modes(angles, max_degree)
    rows = max(1, min(size, _DENSE_ENTRIES // angles.numel()))
    return Comparison(
        f"AΦ, K = {max_degree}, n = {size:,}" + (f", {trials:,} trials" if trials > 1 else ""),
        fast=lambda: circle_operator(kernel, angles) @ modes,
        baseline=lambda: dense_product(kernel, angles, modes, rows),
        target=target,
        baseline_share=rows / size,
    )


def comparisons(scale: int) -> Iterator[Comparison]:
    kernel = numeric_kernel(named_kernel("relu-ntk"))
    yield compare(kernel, 1, 4096 * scale, 8, target=25)
    yield compare(kernel, 1, 16384 * scale, 8, target=300)
    for size in (16, 128, 1024):
        yield compare(kernel, 256 * scale, size, 4, target=None)
    yield compare(kernel, 1, 10**6 * scale, 8, target=None)
