from dataclasses import replace

import numpy as np
import pytest
from sympy import Rational, pi

from theory.errors import InputError, Unproved
from theory.learning import width
from theory.learning.width import enclose_misalignment, first_order_misalignment, mean_block, second_moment
from theory.proofs.derivation import Derivation


@pytest.fixture
def afresh():
    """A corrupted derivation must neither read nor fill the caches."""
    caches = (width._neuron, width._coupling, mean_block, first_order_misalignment)
    for function in caches:
        function.cache_clear()
    yield
    for function in caches:
        function.cache_clear()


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


def test_the_mean_is_the_known_spectrum():
    known = [Rational(1, 4) + 3 / pi**2, Rational(1, 4) + 1 / pi**2, 7 / (9 * pi**2), 1 / (9 * pi**2)]
    assert [(mean_block().at(k) - value).expand() for k, value in enumerate(known)] == [0] * 4
    assert mean_block().at(101) == 1 / (101 * pi) ** 2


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
    low, high = enclose_misalignment(degree, Derivation(), top=101)
    inner_low, inner_high = enclose_misalignment(degree, Derivation())
    assert low <= inner_low < inner_high <= high
    assert inner_high - inner_low < inner_low / 100


def test_a_tail_that_starts_too_near_is_not_certified():
    with pytest.raises(Unproved, match="far below"):
        enclose_misalignment(3, Derivation(), top=6)
    with pytest.raises(InputError, match="not among"):
        first_order_misalignment(3, 2)


def test_wrong_mixing_breaks_the_proof(afresh, monkeypatch):
    monkeypatch.setattr(width, "_mixed", lambda at, k: [at(k), at(k - 1), at(k + 1)])
    with pytest.raises(Unproved, match="mixes"):
        mean_block()


def test_a_dropped_gradient_breaks_the_proof(afresh, monkeypatch):
    monkeypatch.setattr(width, "_products", lambda x, y: (x[1] * y[1], x[1] * y[1] + x[2] * y[2]))
    with pytest.raises(Unproved, match="one neuron's entry"):
        mean_block()


def test_couplings_that_do_not_decay_are_not_summed(afresh, monkeypatch):
    neuron = width._neuron()
    with monkeypatch.context() as patch:
        patch.setattr(width, "_neuron", lambda: replace(neuron, square=neuron.square + 1))
        with pytest.raises(Unproved, match="telescope"):
            enclose_misalignment(2, Derivation())
