"""A network of finite width before training: its kernel's block B_m on the low Fourier modes."""

from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from checks.execution.context import Context
from checks.experiments.finite_width import NETWORK, TOP
from checks.methods.agreement import agree
from checks.methods.mean import mean_equals, mean_interval
from checks.methods.untyped_proof import Proof
from checks.model.evidence import Evidence
from checks.model.figure import Plot, Series
from checks.model.sources import THESIS
from checks.model.untyped import UntypedClaim as Claim
from checks.model.verdict import Verdict
from theory.proofs.derivation import Derivation
from theory.symbols import j, k

if TYPE_CHECKING:
    from torch import Tensor

    from numerics.runtime.streams import Stream

_NARROW = 16  # a width at which any bias of order 1/m would show
_FREQUENCIES = (np.arange(2 * TOP + 1) + 1) // 2  # of each mode


def _derive_mean(derivation: Derivation, kernel: str) -> str:
    from theory.exact.circle import general_term
    from theory.kernels.two_layer import derive_kernel
    from theory.learning.width import mean_block

    block, limit = mean_block(), general_term(derive_kernel(kernel, derivation))
    assert limit is not None
    derivation.include(limit.derivation)
    derivation.include(block.derivation)
    last = max(branch.first for term in (block, limit) for branch in term.branches)
    for first in range(last + 1):
        degree = first if first < last - 1 else first + 2 * j
        derived, stated = (term.branch(first).expression.subs(k, degree) for term in (block, limit))
        derivation.conclude(f"E[B_m] at frequency {degree} is the kernel's eigenvalue", derived, stated)
    return "at every width and every frequency"


def _blocks(stream: "Stream", trials: int, *, width: int, max_degree: int) -> "Tensor":
    from numerics.circle.blocks import frozen_blocks

    return frozen_blocks(stream, trials, width=width, max_degree=max_degree)


def _narrow_blocks(context: Context) -> np.ndarray:
    trials = context.pick(quick=16_000, full=128_000)
    return context.sample("narrow", _blocks, trials=trials, batch=4000, width=_NARROW, max_degree=TOP)


def _sampled_mean(kernel: str, context: Context) -> Evidence:
    blocks, stated = _narrow_blocks(context), _limit(kernel, TOP)
    interval = mean_interval(blocks.diagonal(axis1=1, axis2=2)[:, ::2], context.alpha)
    degrees, ends = list(range(TOP + 1)), (interval.low.tolist(), interval.high.tolist())
    series = [
        Series("λ_k", degrees, stated.diagonal()[::2].tolist()),
        Series("B_m", degrees, interval.mean.tolist(), "points", *ends),
    ]
    figure = Plot(
        f"The mean diagonal of B_m at m = {_NARROW}", "frequency k", "eigenvalue", series, log_y=True
    )
    return mean_equals("B_m", blocks, stated, context.alpha, figures=[figure])


def _sampled_squares(kernel: str, context: Context) -> Evidence:
    """The squares of the entries between two frequencies have the same sum in the real and complex bases."""
    from theory.learning.width import second_moment

    squares, pairs = _NARROW * _narrow_blocks(context) ** 2, list(combinations(range(TOP + 1), 2))
    sums = [squares[:, low == _FREQUENCIES][:, :, high == _FREQUENCIES].sum((1, 2)) for low, high in pairs]
    stated = [
        float(sum(second_moment(p, q) for p in {low, -low} for q in (high, -high))) for low, high in pairs
    ]
    labels = [f"frequencies {low} and {high}" for low, high in pairs]
    return mean_equals("m·‖B_m‖²_F", np.stack(sums, 1), stated, context.alpha, labels=labels)


def _against_a_grid(kernel: str, context: Context) -> Evidence:
    """One network's block from its arcs, with biases as after training, against its kernel on a fine grid."""
    import torch

    from numerics.circle.arcs import CircleGrid
    from numerics.circle.blocks import network_block
    from numerics.circle.training import FrozenKernel
    from numerics.networks.two_layer import BiasedNetwork
    from numerics.spheres.harmonics import fourier_modes

    stream, top = context.stream("grid"), 2
    network, points = BiasedNetwork(stream, inputs=2, width=8), CircleGrid(2**18, stream.device)
    assert network.bias is not None
    network.bias.detach().copy_(stream.normal(8))
    modes, operator = fourier_modes(points.angles, top), FrozenKernel(network, points)
    on_grid = torch.cat([operator @ mode[None] for mode in modes.T]) @ modes / len(points)
    # A rectangle rule errs by at most the variation over n. A gradient of size g times a mode has a mean of
    # at most g, and a variation of at most √2·g·(4K + 6): the mode's, the gradient's own and two jumps.
    squares = (network.weight.norm(dim=-1) + network.bias.abs()) ** 2 + 3 * network.readout**2
    bound = 2 * 2**0.5 * (4 * top + 6) * squares.mean().item() / len(points)
    return agree("the block from arcs", network_block(network, top).cpu(), on_grid.cpu(), bound)


def _limit(kernel: str, top: int) -> np.ndarray:
    from theory.kernels.kernel import named_kernel
    from theory.spectra.spectrum import eigenvalues

    return np.diag(np.repeat(eigenvalues(named_kernel(kernel), 1, top), 2)[1:])


CLAIMS = (
    Claim(
        id="width.mean",
        title="A finite network's block is unbiased",
        text="At every width, the mean of the block B_m = P_K T P_K at initialisation is the limit's Λ_K.",
        latex=r"\mathbb{E}[B_m] = \Lambda_K",
        source=THESIS,
        statement="relu-ntk",
        methods=[Proof(_derive_mean)],
        cross_checks=[_sampled_mean, _sampled_squares, _against_a_grid],
        twins={"biases that start at 0 add nothing": "relu-ntk-nobias"},
        assumptions=[NETWORK],
        expected=Verdict.PROVED,
    ),
)
