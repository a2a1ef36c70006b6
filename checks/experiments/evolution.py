"""The thesis's training experiment: networks on a grid of the circle, each beside its frozen kernel."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from checks.execution.context import Context

if TYPE_CHECKING:
    from torch import Tensor

    from numerics.circle.arcs import CirclePoints
    from numerics.networks.two_layer import TwoLayerNetwork
    from numerics.runtime.streams import Stream

POINTS = 2048
STEP = 0.2048
FROZEN_STEP = 0.05  # over the kernel's largest eigenvalue
STEPS = 20_000
TOP = 6  # the targets' highest frequency
BLOCK_DEGREE = 24

# The sizes of 1, cos φ, −sin 2φ, cos 3φ, cos 4φ, −sin 5φ and −sin 6φ.
TARGETS = {
    "decaying": (1.0, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4),
    "equal": (1.0,) * 7,
    "reversed": (0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0),
    "no k = 0, 1": (0.0, 0.0, 0.8, 0.7, 0.6, 0.5, 0.4),
}
_SINES = (2, 5, 6)
_TOGETHER = 16  # seeds, about as many as stay in a CPU's cache


@dataclass(frozen=True)
class Runs:
    """Arrays are [seeds, times], and the last two have an axis of frequencies. The first time is 0.

    The first three are mean squared errors: of the network, and of its frozen kernel at the source's step
    size and at the network's. ``drift`` is ‖B_m(t) − B_m(0)‖_F, and ``misalignment`` is ‖P̂_k − P_k‖²_F.
    """

    network: np.ndarray
    source: np.ndarray
    matched: np.ndarray
    drift: np.ndarray
    strength: np.ndarray
    misalignment: np.ndarray


def relu_runs(
    context: Context, target: str, width: int, *, seeds: int, horizons: tuple[int, ...] = (STEPS,)
) -> Runs:
    table = context.shared("evolving").sample(
        f"{target}, m = {width}, to {horizons[-1]}",
        _train_relu,
        trials=seeds,
        batch=_TOGETHER,
        amplitudes=TARGETS[target],
        width=width,
        times=(0, *horizons),
    )
    network, source, matched, drift = np.moveaxis(table[..., :4], -1, 0)
    return Runs(network, source, matched, drift, table[..., 4 : 5 + TOP], table[..., 5 + TOP :])


def halving_times(
    context: Context, target: str, width: int, *, seeds: int, times: Sequence[int]
) -> np.ndarray:
    """[seeds, frequencies]: the first of ``times`` at which the residual has halved, or infinity."""
    sizes = context.sample(
        f"{target}, m = {width}",
        _residual_sizes,
        trials=seeds,
        batch=2 * _TOGETHER,
        amplitudes=TARGETS[target],
        width=width,
        times=(0, *times),
    )
    return np.where(sizes[:, 1:] < sizes[:, :1] / 2, np.array(times)[:, None], np.inf).min(1)


def tanh_strengths(context: Context, target: str, width: int, *, seeds: int, points: int) -> np.ndarray:
    """[seeds, before and after, frequencies]."""
    return context.sample(
        f"{target}, m = {width}",
        _train_tanh,
        trials=seeds,
        batch=_TOGETHER,
        amplitudes=TARGETS[target],
        width=width,
        n=points,
        steps=STEPS,
    )


def both_trainers(context: Context) -> tuple[np.ndarray, np.ndarray, float]:
    """Residuals of a small network and its frozen twin, by prefix sums and densely, and a rounding bound."""
    import copy

    import torch

    from numerics.circle.arcs import CircleGrid, CirclePoints
    from numerics.circle.training import FrozenKernel
    from numerics.networks.tangent import two_layer_ntk
    from numerics.networks.training import frozen_residuals, trained_residuals
    from numerics.networks.two_layer import BiasedNetwork

    stream, n, width, times = context.stream("trainers"), 48, 32, (0, 1, 30)
    fast, dense = [], []
    for points in (CircleGrid(n, stream.device), CirclePoints(7 * stream.normal(n))):
        network = BiasedNetwork(stream, inputs=2, width=width, seeds=2)
        twin, x, y = copy.deepcopy(network), points.vectors, target_values(points.angles, TARGETS["equal"])
        start = y - twin(x).detach()
        fast.append(FrozenKernel(network, points).residuals(start, step=STEP, times=times))
        fast.append(torch.stack(list(_residuals(network, points, TARGETS["equal"], times)), 1))
        dense.append(frozen_residuals(two_layer_ntk(twin, x), start, step=STEP, times=times))
        dense.append(trained_residuals(twin, x, y, step=STEP, times=times))
    found, expected = (torch.stack(each).cpu().numpy() for each in (fast, dense))
    # Each step rounds sums of n and of m terms, and a stable descent does not amplify what came before.
    return found, expected, times[-1] * n * width * np.finfo(np.float64).eps * np.abs(expected).max()


def target_values(angles: "Tensor", amplitudes: Sequence[float]) -> "Tensor":
    import torch

    waves = [-(k * angles).sin() if k in _SINES else (k * angles).cos() for k in range(TOP + 1)]
    return torch.stack(waves, -1) @ angles.new_tensor(amplitudes)


def _residuals(
    network: "TwoLayerNetwork", points: "CirclePoints", amplitudes: Sequence[float], times: Sequence[int]
) -> Iterator["Tensor"]:
    """Train in place, pausing at each of ``times``."""
    from numerics.circle.training import circle_outputs, descend_on_circle

    labels = target_values(points.angles, amplitudes)
    for before, now in pairwise([0, *times]):
        descend_on_circle(network, points, labels, step=STEP, steps=now - before)
        yield labels - circle_outputs(network, points)


def _train_relu(
    stream: "Stream", trials: int, *, amplitudes: tuple[float, ...], width: int, times: tuple[int, ...]
) -> "Tensor":
    import torch

    from numerics.circle.alignment import misalignments, strengths
    from numerics.circle.arcs import CircleGrid
    from numerics.circle.blocks import network_block
    from numerics.circle.training import FrozenKernel
    from numerics.networks.two_layer import BiasedNetwork

    network, points = (
        BiasedNetwork(stream, inputs=2, width=width, seeds=trials),
        CircleGrid(POINTS, stream.device),
    )
    frozen = FrozenKernel(network, points)
    pauses = [
        (r, network_block(network, BLOCK_DEGREE)) for r in _residuals(network, points, amplitudes, times)
    ]
    residuals, blocks = (torch.stack(each, 1) for each in zip(*pauses, strict=True))
    steps = (FROZEN_STEP / torch.linalg.eigvalsh(blocks[:, 0])[:, -1], STEP)
    twins = [frozen.residuals(residuals[:, 0], step=step, times=times) for step in steps]
    errors = [each.square().mean(-1, keepdim=True) for each in (residuals, *twins)]
    drift = torch.linalg.matrix_norm(blocks - blocks[:, :1])[..., None]
    return torch.cat([*errors, drift, strengths(blocks)[..., : TOP + 1], misalignments(blocks, TOP)[0]], -1)


def _residual_sizes(
    stream: "Stream", trials: int, *, amplitudes: tuple[float, ...], width: int, times: tuple[int, ...]
) -> "Tensor":
    import torch

    from numerics.circle.alignment import by_frequency
    from numerics.circle.arcs import CircleGrid
    from numerics.networks.two_layer import BiasedNetwork
    from numerics.spheres.harmonics import fourier_modes

    network, points = (
        BiasedNetwork(stream, inputs=2, width=width, seeds=trials),
        CircleGrid(POINTS, stream.device),
    )
    modes = fourier_modes(points.angles, TOP) / POINTS
    coefficients = torch.stack([r @ modes for r in _residuals(network, points, amplitudes, times)], 1)
    return by_frequency(coefficients.square()).sqrt()


def _train_tanh(
    stream: "Stream", trials: int, *, amplitudes: tuple[float, ...], width: int, n: int, steps: int
) -> "Tensor":
    import torch

    from numerics.circle.alignment import strengths
    from numerics.circle.arcs import CircleGrid
    from numerics.networks.tangent import two_layer_ntk
    from numerics.networks.training import checkpoints
    from numerics.networks.two_layer import BiasedNetwork
    from numerics.spheres.harmonics import fourier_modes

    network = BiasedNetwork(stream, inputs=2, width=width, seeds=trials, activation="tanh")
    points = CircleGrid(n, stream.device)
    x, modes = points.vectors, fourier_modes(points.angles, TOP) / n
    pauses = checkpoints(network, x, target_values(points.angles, amplitudes), step=STEP, times=(0, steps))
    return torch.stack([strengths(modes.T @ two_layer_ntk(network, x) @ modes) for _ in pauses], 1)
