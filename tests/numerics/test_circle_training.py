import copy
import math

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from numerics.circle.arcs import Arcs, CircleGrid, CirclePoints
from numerics.circle.training import FrozenKernel, circle_outputs, descend_on_circle
from numerics.errors import InputError
from numerics.networks.tangent import autograd_ntk
from numerics.networks.two_layer import BiasedNetwork, HeNetwork
from numerics.runtime.streams import Stream


@st.composite
def problems(draw, seeds=(None, 1, 3)):
    """At a bias spread of 3 most neurons are always or never on. Angles wrap round, and repeat."""
    stream = Stream(draw(st.integers(0, 10**6)))
    kind = draw(st.sampled_from([BiasedNetwork, HeNetwork]))
    spread = draw(st.sampled_from([None, 0.0, 0.5, 3.0]))
    width, n = draw(st.integers(1, 12)), draw(st.integers(1, 30))
    network = kind(stream, inputs=2, width=width, seeds=draw(st.sampled_from(seeds)), bias=spread is not None)
    if spread:
        network.bias.data = spread * stream.normal(*network.bias.shape)
    angles = 10 * stream.normal(n)
    angles[-1] = draw(st.sampled_from([float(angles[0]), 0.0, -1e-20, math.pi, math.tau]))
    points = draw(st.sampled_from([CirclePoints(angles), CircleGrid(n)]))
    return network, points, stream.normal(*network.readout.shape[:-1], n)


def close(found, expected):
    torch.testing.assert_close(found, expected, rtol=1e-12, atol=1e-12)


@given(problems())
@settings(max_examples=150)
def test_descent_equals_autograd(problem):
    network, points, labels = problem
    reference = copy.deepcopy(network)
    for _ in range(3):
        loss = (labels - reference(points.vectors)).square().mean(-1).sum() / 2
        gradients = torch.autograd.grad(loss, list(reference.parameters()))
        for parameter, gradient in zip(reference.parameters(), gradients, strict=True):
            parameter.data -= 0.02 * network.kernel_scale * gradient
    descend_on_circle(network, points, labels, step=0.02, steps=3)
    close(list(network.parameters()), list(reference.parameters()))
    close(circle_outputs(network, points), reference(points.vectors))


@given(problems(seeds=(None,)), st.sampled_from([0.001, 0.3, 1.9]))
@settings(max_examples=30)
def test_frozen_twin_equals_powers_of_the_autograd_kernel(problem, share):
    network, points, labels = problem
    n, times = len(points), (0, 1, 7, 400)
    matrix = autograd_ntk(network, points.vectors) * network.kernel_scale / n
    frozen = FrozenKernel(network, points)
    close((frozen @ labels[None])[0], matrix @ labels)
    step = share / (1 + 2 * n * float(matrix.diagonal().max()))
    update = torch.eye(n, dtype=torch.float64) - step * matrix
    expected = torch.stack([update.matrix_power(time) @ labels for time in times])
    close(frozen.residuals(labels[None], step=step, times=times)[0], expected)


def test_frozen_twin_over_a_long_run_with_a_step_for_each_seed():
    network, points = BiasedNetwork(Stream(0), inputs=2, width=16, seeds=2), CircleGrid(24)
    frozen, start = FrozenKernel(network, points), Stream(1).normal(2, 24)
    step = torch.tensor([0.1, 0.3], dtype=torch.float64)
    residual = start
    for _ in range(2000):
        residual = residual - step[:, None] * (frozen @ residual)
    close(frozen.residuals(start, step=step, times=[2000])[:, 0], residual)


@pytest.mark.parametrize("n", [1, 4, 7, 360])
def test_a_whole_circle_counts_each_point_once_even_when_it_starts_on_one(n):
    points = CircleGrid(n)
    ones = torch.ones(1, n, dtype=torch.float64)
    for bias, count in ((2.0, n), (-2.0, 0)):
        first = torch.stack([-points.cos, -points.sin, bias * ones[0]])[None]
        for located in (points, CirclePoints(points.angles)):
            assert Arcs(first, located).collect(ones)[0, 2].tolist() == [count] * n


def test_a_neuron_without_weights_follows_its_bias():
    first = torch.tensor([[[0.0, 0, 0], [0, 0, 0], [1, 0, -1]]], dtype=torch.float64)
    counts = Arcs(first, CircleGrid(5)).collect(torch.ones(1, 5, dtype=torch.float64))
    assert counts[0, 2].tolist() == [5, 0, 0]


def test_bad_requests_are_refused_and_leave_the_network_alone():
    network, points = BiasedNetwork(Stream(0), inputs=2, width=8), CircleGrid(16)
    before = network.weight.clone()
    with pytest.raises(InputError, match="diverged"):
        descend_on_circle(network, points, points.cos, step=1e200, steps=3)
    assert torch.equal(network.weight, before)
    with pytest.raises(InputError, match="16 labels"):
        descend_on_circle(network, points, points.cos[1:], step=0.1, steps=1)
    with pytest.raises(InputError, match="positive"):
        descend_on_circle(network, points, points.cos, step=0.0, steps=1)
    with pytest.raises(InputError, match="at most"):
        FrozenKernel(network, points).residuals(points.cos[None], step=50.0, times=[1])
    with pytest.raises(InputError, match="ReLU"):
        circle_outputs(BiasedNetwork(Stream(0), inputs=2, width=8, activation="tanh"), points)
    with pytest.raises(InputError, match="finite"):
        CirclePoints(points.angles / 0)
