"""A step of gradient descent on the circle: prefix sums against autograd, and how the cost grows."""

import math
from collections.abc import Iterator
from functools import partial

import torch

from benchmarks.harness import Comparison
from numerics.circle.arcs import CircleGrid, CirclePoints
from numerics.circle.training import descend_on_circle
from numerics.networks.two_layer import BiasedNetwork
from numerics.runtime.streams import Stream

STEP, STEPS = 0.2, 10


def by_prefix_sums(points: CirclePoints, width: int, seeds: int | None = None) -> partial[None]:
    network = BiasedNetwork(Stream(0), inputs=2, width=width, seeds=seeds)
    return partial(descend_on_circle, network, points, points.cos * points.sin, step=STEP, steps=STEPS)


def autograd_step(network: BiasedNetwork, points: CirclePoints) -> None:
    loss = (points.cos * points.sin - network(points.vectors)).square().mean() / 2
    parameters = list(network.parameters())
    for parameter, gradient in zip(parameters, torch.autograd.grad(loss, parameters), strict=True):
        parameter.data.sub_(gradient, alpha=STEP)


def scattered(n: int) -> CirclePoints:
    return CirclePoints(math.tau * Stream(1).uniform(n))


def comparisons(scale: int) -> Iterator[Comparison]:
    n, width = 1024 * scale, 1024
    points = scattered(n)
    baseline = partial(autograd_step, BiasedNetwork(Stream(0), inputs=2, width=width), points)
    size = f"{STEPS} steps, n = {n:,}, m = {width:,}"
    yield Comparison(size, by_prefix_sums(points, width), baseline, 10, 1 / STEPS)
    yield Comparison(
        f"{size}, 16 seeds on a grid",
        by_prefix_sums(CircleGrid(n), width, 16),
        baseline,
        10,
        1 / (16 * STEPS),
    )
    # The baseline is the smaller problem, scaled by (n + m) log n: a ratio of 1 is exactly that growth.
    large = 64 * n
    share = n * math.log(n) / (large * math.log(large))
    yield Comparison(
        f"n = m = {large:,} against (n + m) log n from {n:,}",
        by_prefix_sums(scattered(large), large),
        by_prefix_sums(points, n),
        1,
        share,
    )
