"""Networks trained on a grid of the circle, and what that does to their kernels."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import torch
from torch import Tensor

from numerics.circle.alignment import by_frequency, misalignments, strengths
from numerics.circle.arcs import CircleGrid, CirclePoints
from numerics.circle.blocks import network_block
from numerics.circle.training import FrozenKernel, circle_outputs, descend_on_circle
from numerics.networks.tangent import two_layer_ntk
from numerics.networks.training import checkpoints
from numerics.networks.two_layer import BiasedNetwork, TwoLayerNetwork
from numerics.runtime.streams import Stream
from numerics.spheres.harmonics import fourier_modes

_SINES = (2, 5, 6)
_BLOCK_DEGREE = 24
_FROZEN_STEP = 0.05  # over the kernel's largest eigenvalue


def target_values(angles: Tensor, amplitudes: Sequence[float]) -> Tensor:
    """The amplitudes are those of 1, cos φ, −sin 2φ, cos 3φ, cos 4φ, −sin 5φ and −sin 6φ."""
    waves = [-(k * angles).sin() if k in _SINES else (k * angles).cos() for k in range(len(amplitudes))]
    return torch.stack(waves, -1) @ angles.new_tensor(amplitudes)


def paused_residuals(
    network: TwoLayerNetwork,
    points: CirclePoints,
    amplitudes: Sequence[float],
    step: float,
    times: Sequence[int],
) -> Iterator[Tensor]:
    """Train in place, pausing at each of ``times``."""
    labels = target_values(points.angles, amplitudes)
    for before, now in pairwise([0, *times]):
        descend_on_circle(network, points, labels, step=step, steps=now - before)
        yield labels - circle_outputs(network, points)


def beside_frozen_kernels(
    stream: Stream,
    trials: int,
    *,
    amplitudes: Sequence[float],
    width: int,
    n: int,
    step: float,
    times: Sequence[int],
) -> Tensor:
    """[trials, times, columns], for ReLU. The first time is 0.

    The columns are the mean squared errors of the network, and of its frozen kernel at the thesis's step
    size and at the network's; ‖B_m(t) − B_m(0)‖_F; each frequency's strength; and each one's ‖P̂_k − P_k‖²_F.
    """
    network = BiasedNetwork(stream, inputs=2, width=width, seeds=trials)
    points, top = CircleGrid(n, stream.device), len(amplitudes) - 1
    frozen = FrozenKernel(network, points)
    pauses = [
        (residual, network_block(network, _BLOCK_DEGREE))
        for residual in paused_residuals(network, points, amplitudes, step, times)
    ]
    residuals, blocks = (torch.stack(each, 1) for each in zip(*pauses, strict=True))
    steps = (_FROZEN_STEP / torch.linalg.eigvalsh(blocks[:, 0])[:, -1], step)
    twins = [frozen.residuals(residuals[:, 0], step=each, times=times) for each in steps]
    errors = [each.square().mean(-1, keepdim=True) for each in (residuals, *twins)]
    drift = torch.linalg.matrix_norm(blocks - blocks[:, :1])[..., None]
    return torch.cat([*errors, drift, strengths(blocks)[..., : top + 1], misalignments(blocks, top)[0]], -1)


def residual_sizes(
    stream: Stream,
    trials: int,
    *,
    amplitudes: Sequence[float],
    width: int,
    n: int,
    step: float,
    times: Sequence[int],
) -> Tensor:
    """[trials, times, frequencies], for ReLU."""
    network = BiasedNetwork(stream, inputs=2, width=width, seeds=trials)
    points = CircleGrid(n, stream.device)
    modes = fourier_modes(points.angles, len(amplitudes) - 1) / n
    residuals = paused_residuals(network, points, amplitudes, step, times)
    return by_frequency(torch.stack([residual @ modes for residual in residuals], 1).square()).sqrt()


def tanh_strengths(
    stream: Stream,
    trials: int,
    *,
    amplitudes: Sequence[float],
    width: int,
    n: int,
    step: float,
    times: Sequence[int],
) -> Tensor:
    """[trials, times, frequencies]."""
    network = BiasedNetwork(stream, inputs=2, width=width, seeds=trials, activation="tanh")
    points = CircleGrid(n, stream.device)
    x, modes = points.vectors, fourier_modes(points.angles, len(amplitudes) - 1) / n
    pauses = checkpoints(network, x, target_values(points.angles, amplitudes), step=step, times=times)
    return torch.stack([strengths(modes.T @ two_layer_ntk(network, x) @ modes) for _ in pauses], 1)
