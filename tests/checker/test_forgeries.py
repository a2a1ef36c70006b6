"""Hand-made steps and certificates for false statements. Each would pass but for one guard."""

import math
from functools import reduce

import pytest
from flint import arb, fmpq

from theory.checker.certificates import certificate, replay
from theory.checker.check import Rejected, Theorem, check, check_steps
from theory.checker.goals import Counterexample, goals
from theory.checker.judgements import Judgement, Step
from theory.errors import InputError
from theory.notation.formulas import read_term
from theory.statements.kinds import relation
from theory.statements.notions import EIGENVALUE, SUM, d, k, mu, theta
from theory.statements.regions import ANYWHERE, Domain, exactly, integers, reals, where
from theory.terms.facts import at_most, below, either, equal
from theory.terms.functions import cos, exp
from theory.terms.printing import latex, text
from theory.terms.term import ONE, ZERO, Name, Number, Term, Word, binomial
from theory.terms.values import value_at

x, n, i = map(Name, "xni")


def step(rule, fact, region=ANYWHERE, *arguments, premises=()):
    return Step(rule, arguments, Judgement(fact, region), tuple(premises))


def replayed(statement, rule, *arguments):
    """With one step for each thing that it says."""
    roots = tuple(step(rule, goal.fact, goal.region, *arguments) for goal in goals(statement))
    return replay(certificate(Theorem(statement, roots, (), False)))


def test_an_end_that_holds_its_own_variable_gives_no_sign():
    total = SUM(i, -2, 1, 1)
    region = where(equal(total, 2 * x), x=reals(total))  # x = −1 lies in it
    with pytest.raises(Rejected, match="algebra does not show it"):
        check_steps([step("algebra", at_most(0, x), region)])


def test_a_comparison_of_three_terms_has_no_opposite():
    with pytest.raises(Rejected):
        check(relation(0, "=", 1), [step("absurd", equal(0, 1), ANYWHERE, Term("<", 0, 1, 0))])


@pytest.mark.parametrize(
    "empty", [reals(1, 1, "(]"), reals(1, 1, "[)"), Domain(ONE, ONE, step=2), integers(x, x)]
)
def test_a_domain_that_may_be_empty_does_not_print_as_a_point(empty):
    point = where(n=exactly(empty.low))
    assert where(n=empty).text() != point.text()
    assert where(n=empty).latex() != point.latex()
    assert where(n=integers(3, 3)).text() == "n = 3"


def test_no_alternatives_do_not_print_as_true():
    assert text(either()) == "false"


def test_an_eigenvalue_shows_an_angle_that_is_not_theta():
    constant = EIGENVALUE(x, cos(theta), k, d)
    assert text(constant) != text(mu(cos(theta)))
    assert latex(constant) != latex(mu(cos(theta)))


@pytest.mark.parametrize(
    ("looks", "statement", "point"),
    [
        ("e > 2", relation(Name("e"), ">", 2), {"e": 1}),
        ("x² ≥ 0", relation(Name("x²"), "≥", 0), {"x²": -1}),
        ("x + 1 ≥ 1 for x ≥ 0", relation(x + 1, "≥", 1 * Name("for") * x, "≥", 0), {"x": -1, "for": 1}),
    ],
)
def test_a_name_cannot_pass_for_something_else(looks, statement, point):
    assert statement.text() == looks
    with pytest.raises(InputError, match="malformed"):
        replayed(Counterexample(statement, where(**{a: exactly(b) for a, b in point.items()})), "every_point")


def test_a_refuted_statement_has_a_sensible_region():
    statement = relation(n, "≥", 2, region=where(n=Domain(ONE, step=-1)))
    assert statement.text() == "n ≥ 2 for even n ≥ 1"
    refutation = Counterexample(statement, where(n=exactly(1)))
    facts = either(below(n, 2)), Term("and", *statement.region.conditions())
    with pytest.raises(Rejected, match="bad stride"):
        check(refutation, [step("every_point", fact, refutation.region) for fact in facts])


def test_a_word_cannot_pass_for_a_formula():
    word = Word("x y")
    statement = relation(ZERO**2, "≤", word**2, region=where(at_most(0, word)))
    assert statement.text() == "0² ≤ x y² for x y ≥ 0"
    with pytest.raises(InputError, match="malformed"):
        replayed(statement, "increasing", Number(2), at_most(0, word))


def test_a_binomial_means_what_it_is_read_as():
    """The polynomial has values at a negative top, where what is typed has none."""
    statement = relation(Term("choose", -1, n), "≤", 1, region=where(n=integers(0, 3)))
    assert statement.text() == "binomial(−1, n) ≤ 1 for whole n in [0, 3]"
    with pytest.raises(InputError, match="malformed"):
        replayed(statement, "every_point")


def nested(function, value, times):
    return reduce(lambda inner, _: function(inner), range(times), value)


def doubled(value):
    return nested(lambda inner: Term("add", inner, inner), value, 15)


LONG = Number("1e9999")
COSTLY = {
    "an instance": step(
        "instance", below(0, 1), ANYWHERE, below(0, 1), where(below(doubled(x), 0)), x, doubled(n)
    ),
    "a sum": step("written_sum", below(0, 1), ANYWHERE, SUM(i, doubled(i), 1, 999)),
    "nested atoms": step("algebra", at_most(0, nested(lambda inner: Term("asinh", inner), x, 40))),
    "long numbers": step("every_point", below(0, 1 / (LONG + n)), where(n=integers(1, 1000))),
    "a slow function": step(
        "every_point", below(0, Term("besseli", n, 10**5)), where(n=integers(9000, 9999))
    ),
}


@pytest.mark.parametrize("name", COSTLY)
def test_a_short_step_pays_for_long_work(name, monkeypatch):
    monkeypatch.setattr("theory.checker.check.MOST_WORK", 4e5)
    with pytest.raises(Rejected, match="past the limit"):
        check_steps([COSTLY[name]])


def test_a_long_product_is_taken_in_balls():
    assert value_at(Term("mul", *[LONG] * 3000)).overlaps(arb(10) ** (9999 * 3000))


def test_an_end_with_a_tiny_radius_is_rounded_outwards():
    region = where(x=reals(cos(exp(-(10**12))), 2))
    check_steps([step("partition", below(0, x), region, Number(5))])
    with pytest.raises(Rejected):
        check_steps([step("partition", at_most(1, x), region, Number(5))])


@pytest.mark.parametrize(("top", "bottom"), [(1000, 400), (1000, 990), (-5, 7), (-5, 300)])
def test_a_binomial_is_exact_by_either_route(top, bottom):
    expected = math.comb(top, bottom) if top > 0 else (-1) ** bottom * math.comb(bottom - top - 1, bottom)
    assert value_at(binomial(top, bottom)) == expected


@pytest.mark.parametrize("typed", ["x-{n+1}", "-{x+n}", "x{-1}", "x{+n}"])
def test_braces_that_a_reader_does_not_see_group_nothing(typed):
    with pytest.raises(InputError, match="braces do not show"):
        read_term(typed, ["x", "n"])


def test_a_double_factorial_is_its_product():
    for top in (*range(-9, 0, 2), *range(12), 2999):
        expected = fmpq(math.prod(range(top, 0, -2)), math.prod(range(top + 2, 0, 2)))
        assert value_at(Term("factorial2", top)) == expected
