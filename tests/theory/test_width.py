import numpy as np
import pytest

from theory.checker.check import check_steps
from theory.checker.judgements import in_order
from theory.derivations.blocks import bounded_misalignment, entry_moment
from theory.errors import InputError
from theory.learning.width import first_order_misalignment, second_moment
from theory.statements.neurons import ENTRY_MOMENT, MISALIGNMENT
from theory.terms.values import float_at


def by_quadrature(top):
    """λ and m·E|B_pq|² for p, q = −top … top, from a neuron's gradients and Gauss rules alone."""
    nodes, weights = np.polynomial.legendre.leggauss(120)
    v, degrees = nodes * np.pi / 2, np.arange(-top, top + 1)
    gate, along, across = (
        np.exp(-1j * degrees[:, None] * v) @ (f * weights) / 4 for f in (1, np.cos(v), np.sin(v))
    )
    outer = np.outer(along, along.conj())
    inner = outer + np.outer(gate, gate.conj()) + np.outer(across, across.conj())
    a, a_weights = np.polynomial.hermite_e.hermegauss(3)
    half_squares, radius_weights = np.polynomial.laguerre.laggauss(2)
    entries = 2 * half_squares[:, None, None, None] * outer + a[:, None, None] ** 2 * inner
    chances = np.outer(radius_weights, a_weights / a_weights.sum())
    mean, square = (np.tensordot(chances, x, 2) for x in (entries.real, np.abs(entries) ** 2))
    return degrees, mean.diagonal(), square


def test_the_mean_agrees_with_quadrature():
    degrees, mean, _ = by_quadrature(4)
    steps = (entry_moment(ENTRY_MOMENT("relu-ntk", 1, int(k), int(k))) for k in degrees)
    np.testing.assert_allclose([float_at(step.conclusion.fact.args[1]) for step in steps], mean, atol=1e-14)


def test_second_moments_agree_with_quadrature():
    degrees, _, square = by_quadrature(4)
    derived = [[float(second_moment(int(p), int(q))) for q in degrees] for p in degrees]
    np.testing.assert_allclose(derived, square, atol=1e-14)


@pytest.mark.parametrize("top", [6, 7, 24])
def test_the_first_order_formula_agrees_with_quadrature(top):
    degrees, mean, square = by_quadrature(top)
    for k in range(7):
        own = np.abs(degrees) == k
        expected = 2 * (square[own][:, ~own] / (mean[own, None] - mean[~own]) ** 2).sum()
        assert float(first_order_misalignment(k, top)) == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize("degree", [0, 2, 3])
def test_a_short_sum_with_its_tail_encloses_a_long_one(degree):
    below, above = (bounded_misalignment(MISALIGNMENT("relu-ntk", degree), 8, side) for side in (False, True))
    check_steps(list(in_order(below, above)))
    low, high = float_at(below.conclusion.fact.args[0]), float_at(above.conclusion.fact.args[1])
    # The rest falls like 1/top, which extrapolation removes.
    limit = 2 * float(first_order_misalignment(degree, 400)) - float(first_order_misalignment(degree, 200))
    assert low - 0.005 < limit < high + 0.005 and high - low < low / 50


def test_a_frequency_outside_the_block_is_refused():
    with pytest.raises(InputError, match="not among"):
        first_order_misalignment(3, 2)
