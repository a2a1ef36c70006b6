"""The tangent kernels of real two-layer networks at their start."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from numerics.circle.arcs import CircleGrid
from numerics.circle.blocks import frozen_blocks, network_block
from numerics.circle.training import FrozenKernel
from numerics.networks.tangent import autograd_ntk, two_layer_ntk
from numerics.networks.two_layer import BiasedNetwork, HeNetwork
from numerics.runtime.streams import Stream
from numerics.spheres.harmonics import fourier_modes

_NETWORKS = {"relu-ntk": BiasedNetwork, "relu-ntk-he": HeNetwork}


def _points(stream: Stream, inputs: int, angles: Sequence[float]) -> Tensor:
    """At these angles from the first, on a great circle that involves each of an even number of inputs."""
    turns = torch.tensor(angles, dtype=torch.float64, device=stream.device)[:, None]
    return (turns.cos() + turns.sin() * turns.new_tensor([1, -1] * (inputs // 2))) / math.sqrt(inputs)


def kernel_rows(
    stream: Stream, trials: int, *, name: str, inputs: int, width: int, angles: Sequence[float]
) -> Tensor:
    network = _NETWORKS[name](stream, inputs=inputs, width=width, seeds=trials)
    return network.kernel_scale * two_layer_ntk(network, _points(stream, inputs, angles))[:, 0]


def kernel_both_ways(
    stream: Stream, *, name: str, inputs: int, width: int, angles: Sequence[float]
) -> Tensor:
    """One network's kernel by autograd, and by matrix products."""
    network, points = _NETWORKS[name](stream, inputs=inputs, width=width), _points(stream, inputs, angles)
    return network.kernel_scale * torch.stack([ntk(network, points) for ntk in (autograd_ntk, two_layer_ntk)])


def blocks(stream: Stream, trials: int, *, width: int, max_degree: int) -> Tensor:
    return frozen_blocks(stream, trials, width=width, max_degree=max_degree)


def block_both_ways(stream: Stream, *, width: int, max_degree: int, points: int) -> tuple[Tensor, float]:
    """One network's block from its arcs and on a grid, with biases as after training; and its error."""
    network, grid = BiasedNetwork(stream, inputs=2, width=width), CircleGrid(points, stream.device)
    assert network.bias is not None
    network.bias.detach().copy_(stream.normal(width))
    modes, operator = fourier_modes(grid.angles, max_degree), FrozenKernel(network, grid)
    on_grid = torch.cat([operator @ mode[None] for mode in modes.T]) @ modes / points
    # A rectangle rule errs by at most the variation over n. A gradient of size g times a mode has a mean of
    # at most g, and a variation of at most √2·g·(4K + 6): the mode's, the gradient's own and two jumps.
    squares = (network.weight.norm(dim=-1) + network.bias.abs()) ** 2 + 3 * network.readout**2
    bound = 2 * 2**0.5 * (4 * max_degree + 6) * squares.mean().item() / points
    return torch.stack([network_block(network, max_degree), on_grid]), bound
