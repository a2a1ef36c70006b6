"""The public Derivation, whose steps the checker replays."""

from contextlib import suppress

import pytest
import sympy
from sympy import (
    Abs,
    Derivative,
    Float,
    Integer,
    Integral,
    Rational,
    Sum,
    Symbol,
    acos,
    atan,
    binomial,
    cos,
    factorial2,
    gamma,
    pi,
    sin,
    sqrt,
)

from theory import Derivation, Disproved, Unproved
from theory.checker.judgements import Step
from theory.search.prover import Prover
from theory.symbols import d, j, k, n, t, theta


@pytest.mark.parametrize(
    "left, right",
    [
        (sin(3 * theta), sin(theta) * (4 * cos(theta) ** 2 - 1)),
        (gamma(k / 2 + 3), (k + 2) * (k + 4) * gamma(k / 2 + 1) / 4),
        (gamma(2 * j + 1) * sqrt(pi), 4**j * gamma(j + 1) * gamma(j + Rational(1, 2))),
        (binomial(k + d + 1, d), binomial(k + d, d) + binomial(k + d, d - 1)),
        (factorial2(2 * j + 1), (2 * j + 1) * factorial2(2 * j - 1)),
        ((t**2 - 1) / (t - 1), t + 1),
        (Sum(1, (j, 1, n - k), (k, 1, n)), n * (n - 1) / 2),
        (Sum(1 / j, (j, 1, 3)), Rational(11, 6)),
        (Integral(sin(t), (t, 0, theta)), 1 - cos(theta)),
        (Derivative(t**3, t, 2), 6 * t),
    ],
)
def test_identities_are_shown(left, right):
    derivation = Derivation()
    assert derivation.equal("by algebra", left, right) == right
    assert [(step.reason, *step.relation.args) for step in derivation.steps] == [("by algebra", left, right)]


@pytest.mark.parametrize(
    "left, right",
    [
        (gamma(k + 2), (k + 2) * gamma(k + 1)),
        (sqrt(t**2), t),
        (sqrt(t) * sqrt(t - 1), sqrt(t * (t - 1))),
        (Float(0.5) * k, k / 2),
        (binomial(k - 10, k - 9), 0),  # at k = 9 this is C(−1, 0) = 1
        (sympy.floor(2**n / 6, evaluate=False), 2**n / 6),
        (Symbol("k", negative=True), k),
    ],
)
def test_no_false_identity_is_shown(left, right):
    derivation = Derivation()
    with pytest.raises(Unproved, match="could not show"):
        derivation.equal("", left, right)
    assert not derivation.steps


@pytest.mark.parametrize(
    "value, signs",
    [
        ((d**2 - d + 1) / (k + 1), 2),
        ((j + 1) * gamma(j - Rational(1, 2)) ** 2, 2),
        (atan(d), 2),
        (-Symbol("m", even=True, negative=True) - 1, 2),
        (d - 1, 1),
        (atan(k), 1),
        (k - 1, 0),
        (gamma(j - Rational(1, 2)), 0),
        ((k - 40) * (k - 42), 0),
        ((t - Rational(3, 10)) ** 2 + sympy.log(sympy.tanh(10)), 0),
    ],
)
def test_signs_respect_the_edges_of_the_domain(value, signs):
    """2 if it is positive, 1 if it is only never negative."""
    derivation = Derivation()
    with suppress(Unproved):
        derivation.at_most("", 0, value)
    with suppress(Unproved):
        derivation.positive("", value)
    assert len(derivation.steps) == signs


def test_derivatives():
    derivation = Derivation()
    assert derivation.derivative("", acos(t), t, -1 / sqrt(1 - t**2)) == -1 / sqrt(1 - t**2)
    for primitive, variable, slope in (t**2, t, t), (Abs(t), t, 1), (sin(pi * n * Symbol("a")), n, 0):
        with pytest.raises(Unproved):
            derivation.derivative("", primitive, variable, slope)


def test_only_a_difference_at_a_point_disproves():
    with pytest.raises(Unproved, match="no value"):
        Derivation().conclude("0/0 at the edge", k + 1, (k**2 + k) / k)
    with pytest.raises(Unproved):
        Derivation().conclude("zero at every point that is tried", sympy.KroneckerDelta(k, 777), Integer(0))
    with pytest.raises(Disproved) as failure:
        Derivation().conclude("off by one", k**2, k)
    assert failure.value.witness["k"] == 2 and float(failure.value.witness["derived"]) == 4


def test_a_step_that_the_checker_rejects_is_not_recorded(monkeypatch):
    monkeypatch.setattr(Prover, "prove", lambda _, goal: Step("algebra", (), goal))
    with pytest.raises(Unproved):
        Derivation().equal("", k, k + 1)


def test_a_bound_variable_is_not_given_a_value():
    derivation = Derivation()
    derivation.conclude("triangular numbers", Sum(j, (j, 0, n)), n * (n + 1) / 2)
    assert len(derivation.steps) == 1


def test_where_narrows_a_step():
    derivation = Derivation()
    derivation.positive("odd k ≥ 3", k - 2, where={k: 3 + 2 * j})
    derivation.equal("odd k", cos(pi * k), Integer(-1), where={k: 1 + 2 * j})
    for step in (
        lambda: derivation.positive("", k - 2),
        lambda: derivation.equal("", cos(pi * k), Integer(-1)),
    ):
        with pytest.raises(Unproved):
            step()
