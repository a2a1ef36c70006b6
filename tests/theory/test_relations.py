"""The prover on its own, since in a claim the search for a counterexample would hide its faults."""

import pytest
import sympy
from flint import arb, ctx
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational

from theory.errors import InputError
from theory.proofs.operations import FUNCTIONS
from theory.proofs.sympy_terms import read_formula
from theory.relations import prover
from theory.relations.domains import read_domain
from theory.relations.points import every_point
from theory.relations.statements import read_relation
from theory.relations.values import ball_at, enclose


def proves(text, pieces=0, depth=3, **where):
    relation = read_relation(text, {name: read_domain(domain) for name, domain in where.items()})
    attempt = prover.Prover(pieces)
    return all(attempt.shows(condition, relation.box, depth) for condition in relation.conditions)


# Each statement is true on the first domain and false on the second.
PAIRS = [
    ("exp(x) > 1 + x", "real in (0, inf)", "real in [0, inf)"),
    ("sin x <= x", "real in [0, inf)", "real in [-1e-9, inf)"),
    ("sin x >= 0", "real in [0, pi]", "real in [0, 3.1416]"),
    ("2x/pi <= sin x", "real in [0, pi/2]", "real in [0, 1.571]"),
    ("acos(cos(x)) = x", "real in [0, pi]", "real in [0, 3.1416]"),
    ("sqrt(x^2) = x", "real in [0, 1]", "real in [-1e-9, 1]"),
    ("x^3 - 3x + 1.999 > 0", "real in [0, 0.9]", "real in [0, 2]"),
    ("sqrt(x + 2) >= x", "real in [0, 2]", "real in [0, 2.001]"),
    ("(-1)^x = 1", "even", "integer"),
    ("2 floor(x/2) = x - 1", "odd in [1, inf)", "integer in [1, inf)"),
    ("1/(x - 1/2) >= -2", "integer in [0, inf)", "real in [0, 0.4]"),
    ("atan(x) > 0", "integer in [1, inf)", "integer in [0, inf)"),  # SymPy says so of both
    ("max(x, 1) <= 1", "real in (-inf, 1]", "real in (-inf, 1.001]"),
]


@pytest.mark.parametrize(("text", "inside", "beyond"), PAIRS)
def test_a_proof_stops_where_the_statement_does(text, inside, beyond, monkeypatch):
    assert proves(text, x=inside)
    monkeypatch.setattr(prover, "edge_points", lambda box, most: [])  # the rules alone must refuse
    assert not proves(text, depth=2, x=beyond)


def test_a_derivative_says_nothing_across_a_pole(monkeypatch):
    monkeypatch.setattr(prover, "edge_points", lambda box, most: [])
    assert not proves("1/(2.5 - x) >= 0.4", depth=2, x="integer in [0, inf)")


@pytest.mark.parametrize(
    ("text", "inside", "beyond"),
    [
        ("besseli(0, x) < 2", "real in [0, 1.8]", "real in [0, 1.81]"),
        ("log(x) < 20", "integer in [1, 485165195]", "integer in [1, 485165196]"),  # e^20 = 485165195.4
        ("x! <= 10^x", "integer in [0, 24]", "integer in [0, 25]"),
    ],
)
def test_arithmetic_certifies_up_to_the_last_true_value(text, inside, beyond, monkeypatch):
    monkeypatch.setattr(prover, "edge_points", lambda box, most: [])
    assert proves(text, pieces=500, depth=0, x=inside)
    assert not proves(text, pieces=500, depth=0, x=beyond)


@pytest.mark.parametrize(
    ("text", "at"),
    [
        ("x/x", 0),
        ("sqrt(x)^2", -1),
        ("exp(log(x))", 0),
        ("0 gamma(x)", -2),
        ("cos(acos(x))", 2),
        ("0 x!!", -2),
    ],
)
def test_a_side_is_undefined_even_where_sympy_cancels_the_cause(text, at):
    relation = read_relation(f"{text} = 7", {"x": read_domain("real")})
    (x,) = relation.box
    assert relation.is_defined_at({x: sympy.S(at)}) is False
    assert relation.failure_at({x: sympy.S(at)}) is None
    assert relation.failure_at({x: sympy.S.One}) == 0


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_function_that_can_be_typed_can_be_enclosed(name):
    x = sympy.Symbol("x", real=True)
    at = Rational(7) if name in ("acosh", "factorial2") else Rational(3, 7)
    expression = FUNCTIONS[name].apply(*(x + 2, x)[-FUNCTIONS[name].least :])
    assert float(ball_at(expression, {x: at})) == float(expression.subs(x, at).evalf(40))


@settings(max_examples=60)
@given(
    st.sampled_from(
        ["sqrt(x) + x^(2/3)", "acos(x) asin(x)", "(x - 1/2)^4", "binomial(x + 3, 2) x!", "2^x/(1 + x)"]
    ),
    st.lists(st.fractions(0, 1, max_denominator=50), min_size=3, max_size=3).map(sorted),
)
def test_a_ball_holds_every_value_of_its_region(text, places):
    x = sympy.Symbol("x", real=True)
    expression = read_formula(text, {"x": x})
    low, middle, high = map(Rational, places)
    with ctx.workprec(64):
        ball = enclose(expression, {x: enclose(low, {}).union(enclose(high, {}))})
    with ctx.workprec(200):
        assert ball.is_finite()
        assert ball.overlaps(arb(str(expression.subs(x, middle).evalf(50)), 1e-45))


@pytest.mark.parametrize(
    ("text", "values"),
    [("even in (0, 7]", [2, 4, 6]), ("odd in [-pi, 1)", [-3, -1]), ("integer in (0.5, 2]", [1, 2])],
)
def test_whole_domains(text, values):
    assert [point["x"] for point in every_point({"x": read_domain(text)})] == values


@pytest.mark.parametrize(
    "text", ["real in (1, 1]", "even in [3, 3]", "real in [inf, inf]", "integer in [2, 1]"]
)
def test_an_empty_domain_proves_nothing(text):
    with pytest.raises(InputError, match="empty"):
        read_domain(text)
