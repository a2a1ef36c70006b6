import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from numerics.circle.arcs import CircleGrid
from numerics.circle.blocks import frozen_blocks, network_block
from numerics.errors import InputError
from numerics.networks.tangent import autograd_ntk
from numerics.networks.two_layer import BiasedNetwork, HeNetwork
from numerics.runtime.streams import Stream
from numerics.spheres.harmonics import fourier_modes


@pytest.mark.parametrize("kind", [BiasedNetwork, HeNetwork])
@pytest.mark.parametrize("biases", [None, [0.0, 0.3, -0.3, 9.0, -9.0]])
def test_block_is_the_limit_of_the_autograd_kernel_on_a_grid(kind, biases):
    network = kind(Stream(3), inputs=2, width=5, bias=biases is not None)
    if biases:
        network.bias.data = torch.tensor(biases, dtype=torch.float64)
    points = CircleGrid(2048)
    modes = fourier_modes(points.angles, 4) / len(points)
    on_grid = modes.T @ autograd_ntk(network, points.vectors) @ modes * network.kernel_scale
    # Only the gradients in w and b jump. Two jumps of √2|a| cost each coefficient √2|a|/n at most, and a
    # coefficient is at most |a|: so 2√2 a²/n for each of three gradients.
    gain = network.readout.detach().square().sum() * network.scale**2 * network.kernel_scale
    assert (network_block(network, 4) - on_grid).abs().max() <= 6 * 2**0.5 * gain / len(points)


@given(st.integers(0, 10**6), st.sampled_from([1, 2, 9, 700]), st.integers(0, 9))
@settings(max_examples=25)
def test_frozen_blocks_are_those_of_fresh_networks(seed, width, max_degree):
    network = BiasedNetwork(Stream(seed), inputs=2, width=width, seeds=3)
    blocks = frozen_blocks(Stream(seed), 3, width=width, max_degree=max_degree)
    torch.testing.assert_close(blocks, network_block(network, max_degree), rtol=0, atol=1e-13)


def test_bad_requests_are_refused():
    with pytest.raises(InputError, match="degree"):
        frozen_blocks(Stream(0), 1, width=4, max_degree=-1)
    with pytest.raises(InputError, match="two inputs"):
        network_block(BiasedNetwork(Stream(0), inputs=3, width=4), 2)
