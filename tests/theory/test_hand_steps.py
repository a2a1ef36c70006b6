"""The public ``Derivation``, on SymPy's expressions and their assumptions."""

import pytest
from sympy import Float, Rational, atan, beta, binomial, cos, factorial2, gamma, pi, rf, sin, sqrt

from theory import Derivation, Unproved
from theory.symbols import d, j, k, t, theta


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (sin(3 * theta), sin(theta) * (4 * cos(theta) ** 2 - 1)),
        (gamma(k / 2 + 3), (k + 2) * (k + 4) * gamma(k / 2 + 1) / 4),
        (gamma(2 * j + 1) * sqrt(pi), 4**j * gamma(j + 1) * gamma(j + Rational(1, 2))),
        (binomial(k + d + 1, d), binomial(k + d, d) + binomial(k + d, d - 1)),
        (3 * gamma(Rational(4, 3)), gamma(Rational(1, 3))),
        (factorial2(2 * j + 1), (2 * j + 1) * factorial2(2 * j - 1)),
        (rf(d, k), gamma(d + k) / gamma(d)),
        (beta(d, k + 1), gamma(d) * gamma(k + 1) / gamma(d + k + 1)),
    ],
)
def test_identities_are_shown(left, right):
    assert Derivation().equal("an identity", left, right) == right


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (gamma(k + 2), (k + 2) * gamma(k + 1)),
        (sqrt(t**2), t),
        (Float(1e-300), 0),
        (binomial(k - 10, k - 9), 0),  # its Gamma functions vanish for every k, but C(−1, 0) = 1
        (rf(k - 1, 1 + j), (k - 1) * rf(k + 1, j)),
    ],
)
def test_no_false_identity_is_shown(left, right):
    with pytest.raises(Unproved):
        Derivation().equal("no identity", left, right)


@pytest.mark.parametrize(
    "value", [(d**2 - d + 1) / (k + 1), (j + 1) * gamma(j - Rational(1, 2)) ** 2, atan(d)]
)
def test_what_is_positive(value):
    assert Derivation().positive("a sign", value) == value


@pytest.mark.parametrize("value", [d - 1, atan(k), atan(atan(k / 4))])
def test_what_is_0_at_an_edge_is_not_positive(value):
    assert Derivation().at_most("a sign", 0, value) == value
    with pytest.raises(Unproved):
        Derivation().positive("a sign", value)


@pytest.mark.parametrize("value", [k - 1, gamma(j - Rational(1, 2)), (k - 40) * (k - 42)])
def test_what_is_negative_somewhere(value):
    with pytest.raises(Unproved):
        Derivation().at_most("a sign", 0, value)
