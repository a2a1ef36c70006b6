import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Float, Integer, Rational, Symbol, atan, binomial, cos, factorial2, gamma, pi, sin, sqrt

from theory.proofs.decide import (
    differ,
    is_defined,
    is_nonnegative,
    is_nonzero,
    is_positive,
    is_zero,
    spot_points,
)
from theory.proofs.gammas import as_gammas, reduce_gammas
from theory.proofs.rational import cancels, factored
from theory.symbols import d, j, k, n, t, theta


@pytest.mark.parametrize(
    "expression",
    [
        sin(3 * theta) - sin(theta) * (4 * cos(theta) ** 2 - 1),
        gamma(k / 2 + 3) - (k + 2) * (k + 4) * gamma(k / 2 + 1) / 4,
        gamma(2 * j + 1) * sqrt(pi) - 4**j * gamma(j + 1) * gamma(j + Rational(1, 2)),
        binomial(k + d + 1, d) - binomial(k + d, d) - binomial(k + d, d - 1),
        3 * gamma(Rational(4, 3)) - gamma(Rational(1, 3)),
        factorial2(2 * j + 1) - (2 * j + 1) * factorial2(2 * j - 1),
    ],
)
def test_identities_are_shown(expression):
    assert is_zero(expression)


def test_no_false_identity_is_shown():
    assert not is_zero(gamma(k + 2) - (k + 2) * gamma(k + 1))
    assert not is_zero(sqrt(t**2) - t)
    assert not is_zero(Float(1) + Float(1e-30) - 1 + Float(0.5) * k - k / 2 + Float(1e-300))
    # Its Gamma functions vanish for every k, but at k = 9 this is C(−1, 0) = 1.
    assert not is_zero(binomial(k - 10, k - 9))


def test_signs_respect_the_edges_of_the_domain():
    assert is_nonnegative(d - 1) and not is_positive(d - 1)
    assert is_positive((d**2 - d + 1) / (k + 1)) and not is_nonnegative(k - 1)
    assert is_positive((j + 1) * gamma(j - Rational(1, 2)) ** 2)
    assert not is_nonnegative(gamma(j - Rational(1, 2)))
    assert not is_nonnegative((k - 40) * (k - 42))
    assert is_nonzero(2 * j - 1) and not is_nonzero(j - 30) and not is_nonzero(k * (d + 1))


def test_an_arctangent_is_zero_where_its_argument_is():
    assert not is_positive(atan(k)) and not is_nonzero(atan(atan(k / 4)))
    assert is_nonnegative(atan(k)) and is_positive(atan(d)) and is_nonzero(atan(d))


def test_poles_are_found():
    assert is_defined(gamma(j - Rational(1, 2)) / (2 * j - 1)) and is_defined(1 / gamma(3 - k))
    assert not any(map(is_defined, (1 / k, 1 / (k - 30), gamma(d - 1), gamma(30 - k), 1 / (k + d - 1))))


def test_spot_points_stay_in_the_domain():
    odd, negative = Symbol("odd", odd=True), Symbol("negative", negative=True)
    points = list(spot_points(odd + negative + n))
    assert points and all(p[odd] % 2 == 1 and p[negative] < 0 and p[n] >= 1 for p in points)


def test_cancellation_is_no_difference_but_a_tiny_number_is():
    assert not differ(sin(1) ** 2 + cos(1) ** 2 - 1, Integer(0))
    assert differ(pi / 10**500, Integer(0))


_leaves = st.sampled_from(
    [k, d, pi, sqrt(2), Rational(3, 2), Integer(-2), gamma(d / 2), gamma(d / 2 + 2), gamma(d)]
)
_expressions = st.recursive(
    _leaves,
    lambda parts: st.one_of(
        st.builds(lambda a, b: a + b, parts, parts),
        st.builds(lambda a, b: a * b, parts, parts),
        st.builds(lambda a, b: a / (1 + b**2), parts, parts),
    ),
    max_leaves=6,
)


@settings(max_examples=40)
@given(_expressions)
def test_normal_forms_keep_the_value(expression):
    point = {k: 5, d: 3}
    for form in (factored(expression), reduce_gammas(as_gammas(expression))):
        assert not differ(form.subs(point), expression.subs(point))
    assert cancels(expression - factored(expression)) or expression.has(sqrt(2))
    assert not cancels(expression - factored(expression) + Rational(1, 10**50))
