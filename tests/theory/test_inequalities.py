from contextlib import nullcontext

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Max, Min, Rational, cos, exp, floor, log, sin, sqrt

from theory import Derivation, Unproved, bernstein, bernstein_pairs, hoeffding, mcdiarmid, union_bound, weaken
from theory.checker.check import check
from theory.checker.work import allowance
from theory.decisions.sampling import TAILS
from theory.notation.formulas import read_term
from theory.statements.kinds import Tail
from theory.statements.regions import ANYWHERE
from theory.statements.sampling import NAMED_STATISTIC
from theory.summands import Mode, eigenvalue, kernel, trace, x, y
from theory.symbolic.conversion import from_sympy
from theory.symbols import C, D, K, eps, kappa, n


def test_conclusions_are_the_textbook_ones():
    assert hoeffding(Derivation(), cos(y), about=0) == 2 * exp(-n * eps**2 / 2)
    assert bernstein(Derivation(), cos(y), about=0) == 2 * exp(-n * eps**2 / (1 + 2 * eps / 3))
    assert mcdiarmid(Derivation(), cos(x - y), difference=4 / n) == 2 * exp(-n * eps**2 / 8)
    rest = Max(0, eps - 1 / n)
    pairs = bernstein_pairs(Derivation(), cos(x + y), about=0)
    assert pairs == 2 * exp(-floor(n / 2) * rest**2 / (1 + 2 * rest / 3))


def test_hypotheses_follow_the_summand():
    assert hoeffding(Derivation(), 3 * cos(y) + 5, about=5) == 2 * exp(-n * eps**2 / 18)
    assert hoeffding(Derivation(), cos(y) * sin(y)) == 2 * exp(-2 * n * eps**2)
    assert hoeffding(Derivation(), cos(y) ** 2 + sin(y) ** 2, about=1) == 0


@pytest.mark.parametrize(
    "lemma, summand, stated",
    [
        (hoeffding, 2 * cos(y) * cos(2 * y), {"length": 2}),
        (hoeffding, cos(y) ** 2, {"about": 1}),
        (hoeffding, kernel(x, y) * cos(y), {"about": eigenvalue(1) * cos(x)}),
        (hoeffding, sympy.tan(y), {"length": 100}),
        (bernstein, cos(y), {"variance": Rational(49, 100)}),
        (bernstein, cos(y), {"size": Rational(99, 100)}),
        (bernstein, kernel(x, y) * cos(y), {"size": kappa}),
        (mcdiarmid, kernel(x, y), {"difference": 2 * kappa / n}),
        (mcdiarmid, kernel(x, y), {"about": eigenvalue(0)}),
        (bernstein_pairs, cos(x + y), {"variance": Rational(1, 4)}),
        (bernstein_pairs, cos(x + y), {"diagonal": 0}),
    ],
)
def test_a_false_hypothesis_is_refused(lemma, summand, stated):
    with pytest.raises(Unproved):
        lemma(Derivation(), summand, **stated)


def test_union_bound_needs_derived_tails_and_every_event():
    derivation = Derivation()
    each = hoeffding(derivation, cos(y))
    assert union_bound(derivation, [(D, each)], events=D) == D * each
    for groups, events in ([(D, each / 2)], None), ([(D, each)], D**2), ([(-D, each)], None):
        with pytest.raises(Unproved):
            union_bound(derivation, groups, events=events)


def test_a_citation_is_no_tail():
    derivation, other = Derivation(), Derivation()
    each = hoeffding(other, cos(y))
    derivation.cite(other.steps[-1].lemma, "as before", other.steps[-1].relation)
    with pytest.raises(Unproved, match="no earlier step"):
        union_bound(derivation, [(D, each)])
    derivation.include(other)
    assert union_bound(derivation, [(D, each)]) == D * each
    assert {"Hoeffding", "Union bound"} <= {lemma.name for lemma in derivation.lemmas}


def test_tails_that_depend_on_an_index_are_summed_only_where_they_hold():
    k, size = sympy.Symbol("k", integer=True, positive=True), sympy.Symbol("M", positive=True)
    derivation, mode = Derivation(), Mode(k, y, size)
    centre = ((1 - 1 / n) * eigenvalue(k) + trace / n) * Mode(k, x, size)
    each = bernstein(derivation, kernel(x, y) * mode, about=centre, variance=kappa**2)
    wave = hoeffding(derivation, cos(k * y), about=0)
    groups = [(sympy.Sum(n, (k, 1, D)), each), (n / 2, wave)]
    assert (
        union_bound(derivation, groups, events=n * D + n / 2) == sympy.Sum(n * each, (k, 1, D)) + n * wave / 2
    )
    with pytest.raises(Unproved):
        union_bound(derivation, [(sympy.Sum(1, (k, 0, D)), wave)])


@pytest.mark.parametrize(
    "summand",
    [cos(y / 2), cos(K * y), kernel(x, y) ** 3, Mode(1, y, 2), Mode(1, y, 2) ** 4, Mode(1, y, 2) * cos(y)],
)
def test_a_mean_without_a_rule_is_not_guessed(summand):
    assert hoeffding(Derivation(), summand).has(eps)
    with pytest.raises(Unproved):
        hoeffding(Derivation(), summand, about=0)


@pytest.mark.parametrize("summand", [y, 1 / cos(y), sympy.I * cos(y), cos(sympy.I * y), 0.5 * cos(y)])
def test_a_range_without_a_rule_is_not_guessed(summand):
    with pytest.raises(Unproved):
        hoeffding(Derivation(), summand)


def proved(statistic, formula, *, circle, form="tail"):
    """The lemmas of its checked proof."""
    part = Tail(NAMED_STATISTIC(statistic, 1 if circle else 2), formula, ANYWHERE, form)
    if not TAILS.takes(part):
        raise Unproved("no prover takes it")
    with allowance(TAILS.work):
        return {lemma.name for lemma in check(part, TAILS.argue(part).roots).lemmas}


GAUSSIAN = exp(-n * eps**2 / 8)


@pytest.mark.parametrize(
    "statistic, circle, tail",
    [
        ("gram", True, 2 * D**2 * GAUSSIAN),
        ("gram", True, 3 * D**2 * exp(-n * eps**2 / 10)),
        ("gram", True, 2 * (2 * K + 1) ** 2 * GAUSSIAN + 1 / n),
        ("gram", True, 2 * D * sqrt(GAUSSIAN)),
        ("gram", True, 2 * D**2 * 2 ** (-n * eps**2 / 8)),
        ("gram", True, 8 * D**2 / (n * eps**2)),
        ("gram", True, Min(1, 2 * D**2 * exp(-n * Min(eps, eps**2) / 8))),
        ("gram", True, D * (D + 1) * exp(-n * eps**2 / (2 + 4 * eps / 3))),
        ("gram", False, 2 * D**2 * exp(-n * eps**2 / (2 * D + D * eps))),
        ("compressed", True, 2 * D**2 * exp(-n * eps**2 / (32 * kappa**2))),
        ("compressed", False, 2 * D**2 * exp(-n * eps**2 / (8 * D**2 * kappa**2))),
        ("action", True, 2 * n * D * exp(-n * Min(eps / kappa, eps**2 / kappa**2) / 4)),
        ("action", False, 2 * n * D * exp(-n * eps**2 / (2 * D * kappa**2))),
    ],
)
def test_weaker_tails_are_proved(statistic, circle, tail):
    lemmas = proved(statistic, from_sympy(tail), circle=circle)
    assert "Union bound" in lemmas and {"Hoeffding", "McDiarmid", "Bernstein"} & lemmas


@pytest.mark.parametrize(
    "statistic, circle, tail",
    [
        ("gram", True, 2 * D**2 * exp(-n * eps**2 / 4)),
        ("gram", True, D**2 * GAUSSIAN),
        ("gram", False, 2 * D**2 * GAUSSIAN),
        ("compressed", True, 2 * D**2 * exp(-n * eps**2 / (16 * kappa**2))),
        ("compressed", True, 2 * D**2 * exp(-n * eps**2 / 1000)),
        ("action", True, 2 * D * exp(-n * eps**2 / (4 * kappa**2))),
        ("action", True, n * D * exp(-n * eps**2 / (4 * kappa**2))),
        ("action", True, C * n * D * exp(-n * eps**2 / (4 * kappa**2))),
        ("action", True, -2 * n * D * exp(-n * eps**2 / (8 * kappa**2))),
        ("action", True, 2 * n * D * exp(-n * eps**2 / (4 * kappa**2)) - 1 / n),
        ("action", True, 2 * n * D * exp(-n * Max(eps, eps**2) / (4 * kappa**2))),
        ("action", True, log(eps)),
        ("action", True, 2 * D),
        ("action", True, (D + n + eps) ** 500 * GAUSSIAN),
        ("block", True, GAUSSIAN),
    ],
)
def test_other_tails_are_not(statistic, circle, tail):
    with pytest.raises(Unproved):
        proved(statistic, from_sympy(tail), circle=circle)


NAMES = ["n", "K", "D", "d", "kappa", "eps", "delta"]


@pytest.mark.parametrize(
    "statistic, form, formula, is_proved",
    [
        ("gram", "error", "sqrt(8 log(2D^2/delta)/n)", True),
        ("gram", "error", "3 sqrt((log(2D^2) + log(1/delta))/n)", True),
        ("gram", "error", "(8 (log(2) + 2 log(D) - log(delta))/n)^(1/2)", True),
        ("gram", "error", "4 sqrt(log(2D/delta)/n)", True),
        ("gram", "error", "3 D/sqrt(n delta)", True),
        ("gram", "error", "sqrt(8 log2(2D^2/delta)/n)", True),
        ("compressed", "error", "6 kappa sqrt(log(2D^2/delta)/n)", True),
        ("action", "error", "2 kappa sqrt(log(2 n D/delta)/n)", True),
        ("gram", "tail", "max(exp(-n), 2D^2 e^(-n eps^2/8))", True),
        ("gram", "tail", "exp(log(2D^2) - n eps^2/8)", True),
        ("gram", "tail", "2D^2/exp(0.125 n eps^2)", True),
        ("gram", "error", "sqrt(log(2D^2/delta)/n)", False),
        ("gram", "error", "-sqrt(8 log(2D^2/delta)/n)", False),
        ("gram", "error", "sqrt(8 log(2D^2 delta)/n)", False),
        ("gram", "tail", "2D^2 exp(-n eps^2/8) (1 + floor(2^n/6) - 2^n/6)", False),
        ("gram", "tail", "2D^2 exp(-n eps^2/8) (n - 500)/(n - 500)", False),
        ("gram", "tail", "2D^2 exp(-n eps^2/8) + log(tanh(10))", False),
        ("gram", "tail", "2D^2 exp(-n eps^2/8) - acosh(1.000001)", False),
    ],
)
def test_formulas_as_typed(statistic, form, formula, is_proved):
    with nullcontext() if is_proved else pytest.raises(Unproved):
        assert "Union bound" in proved(statistic, read_term(formula, NAMES), circle=True, form=form)


@settings(max_examples=20)
@given(st.integers(1, 4), st.integers(0, 2), st.integers(4, 40), st.integers(0, 3))
def test_what_is_shown_weaker_is_weaker(factor, power, scale, linear):
    derived = 2 * D * GAUSSIAN + D * exp(-n * eps**2 / (4 + eps))
    stated = factor * D**power * exp(-n * eps**2 / (scale + linear * eps))
    try:
        weaken(Derivation(), derived, stated)
    except Unproved:
        assert not (factor >= 3 and power >= 1 and scale >= 8 and linear >= 1)
        return
    points = np.ix_([1, 3, 100, 1e6], [1, 10, 1e4], np.geomspace(1e-2, 1e2, 60))
    ours, theirs = sympy.lambdify([D, n, eps], [derived, stated])(*points)
    assert (theirs >= np.minimum(1, ours) * (1 - 1e-12)).all()
