"""The empirical tangent kernel and a dense training step, each against automatic differentiation."""

from collections.abc import Iterator
from functools import partial

import torch
from torch import Tensor

from benchmarks.harness import Comparison
from numerics.networks.tangent import autograd_ntk, two_layer_ntk
from numerics.networks.training import descend
from numerics.networks.two_layer import BiasedNetwork, HeNetwork
from numerics.runtime.streams import Stream
from numerics.spheres.samples import sphere_points


def _autograd_step(network: HeNetwork, optimiser: torch.optim.Optimizer, x: Tensor, y: Tensor) -> None:
    optimiser.zero_grad()
    ((y - network(x)).square().mean() / 2).backward()
    optimiser.step()


def comparisons(scale: int) -> Iterator[Comparison]:
    stream, n = Stream(0), 500 * scale
    for inputs, target in ((10, 7.0), (100, 60.0)):
        network = BiasedNetwork(stream, inputs=inputs, width=1024)
        x = sphere_points(stream, n, dim=inputs - 1)
        # The baseline at its best: the whole Jacobian at once, and a single product.
        yield Comparison(
            f"empirical NTK, n = {n}, m = 1024, inputs in R^{inputs}",
            partial(two_layer_ntk, network, x),
            partial(autograd_ntk, network, x, rows=n) if scale == 1 else None,
            target if scale == 1 else None,
        )

    he = HeNetwork(stream, inputs=10, width=4096)
    x, y = sphere_points(stream, 2 * n, dim=9), stream.normal(2 * n)
    optimiser = torch.optim.SGD(he.parameters(), lr=he.kernel_scale)
    yield Comparison(
        f"dense training step, n = {2 * n}, m = 4096, inputs in R^10",
        partial(descend, he, x, y, step=1.0, steps=1),
        partial(_autograd_step, he, optimiser, x, y),
    )
