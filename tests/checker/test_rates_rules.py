"""Leading terms and rates: against mpmath far out, and on what they must refuse."""

import json
import random
from dataclasses import replace

import mpmath
import pytest
import sympy

from theory.checker.certificates import certificate, replay
from theory.checker.check import Rejected, check, check_steps
from theory.checker.goals import Counterexample, goals
from theory.checker.judgements import Judgement, Step, in_order
from theory.checker.rules.rates import COMPARED, FAILS, HOLDS, LEADS, gamma_ratio
from theory.checker.work import allowance
from theory.derivations.leading_terms import Limit, leading_of
from theory.derivations.rates import argue_rate
from theory.errors import InputError, Unproved
from theory.notation.formulas import read_term
from theory.search.outcomes import Countered
from theory.search.prover import Prover
from theory.statements.kinds import Decay, Growth
from theory.statements.notions import d, k
from theory.statements.regions import ANYWHERE, Region, every_other, exactly, integers, one_of, reals, where
from theory.terms.facts import at_most, equal
from theory.terms.printing import ascii_text
from theory.terms.term import HALF, ONE, Name, Number, Word

TESTED = {"leading_parts", "stirling", "eventually", "compare_rates", "both_parities"}

SPHERES, ALL = where(d=integers(1)), where(k=integers(2), d=integers(1))


@pytest.fixture(autouse=True)
def metered():
    with allowance(60e6):
        yield


def read(text):
    return read_term(text, ("k", "d"))


def far(value, degree, dim=1):
    function = sympy.lambdify(
        sympy.symbols("k d"), sympy.sympify(ascii_text(value), evaluate=False), "mpmath"
    )
    return function(mpmath.mpf(degree), mpmath.mpf(dim))


def lead(text, stride="whole", region=SPHERES, prover=None):
    step = Limit(prover or Prover(), region, k, stride).of(read(text))
    check_steps(list(in_order(step)))
    return step


def assert_true_far_out(step, degree=10**120):
    found = leading_of(step)
    with mpmath.workdps(400):
        for dim in (1, 2, 5):
            value, constant, power = (far(x, degree, dim) for x in (found.value, found.constant, found.power))
            assert abs(value / mpmath.mpf(degree) ** power - constant) < 1e-8 * (1 + abs(constant))


def drawn(source, depth):
    if depth == 0:
        return source.choice(["k", "k", "(k - d)", "(2k + 3)", "(5 - k)", "d", "3", "(-2)"])
    a, b = drawn(source, depth - 1), drawn(source, source.randrange(depth))
    return source.choice(
        [
            *(f"({a} + {b})", f"({a} - {b})", f"({a} * {b})", f"({a} / {b})", f"abs({a})", f"floor({a}/3)"),
            *(f"({a})^(-2)", f"({a})^3", f"sqrt({a})", f"({a})^(d/2)", f"exp(1/{a})", f"cos(1/{a})"),
            *(f"log(2 + 1/{a})", f"max({a}, {b})", f"(gamma({a} + d/2)/gamma({a}))"),
        ]
    )


def test_leading_terms_of_random_formulas_hold_far_out():
    source, rules, count = random.Random(0), set(), 0
    for _ in range(120):
        try:
            with allowance(20e6):
                step = Limit(Prover(depth=1), SPHERES, k, "whole").of(read(drawn(source, 2)))
        except (InputError, Unproved):
            continue
        assert_true_far_out(step)
        rules, count = rules | {each.rule for each in in_order(step)}, count + 1
    assert count > 60 and {"leading_parts", "stirling", "eventually"} <= rules


@pytest.mark.parametrize(
    ("text", "constant", "power"),
    [
        ("(k + 1)^2 - k^2", "2", "1"),
        ("sqrt(4k^2 + d)/(k + 1)^d", "2", "1 - d"),
        ("binomial(2k, k)/4^k", "1/sqrt(pi)", "-1/2"),
        ("gamma(k/2)/gamma((k + d)/2) + k^(-d)", "2^(d/2)", "-d/2"),
        ("gamma(k - d)/gamma(k)", "1", "-d"),
        ("1/(k - 100)", "1", "-1"),
        ("ceil(k/3)", "1/3", "1"),
    ],
)
def test_leading_terms(text, constant, power):
    found = leading_of(step := lead(text))
    for own, stated in ((found.constant, constant), (found.power, power)):
        Prover().prove(Judgement(equal(own, read(stated)), SPHERES))
    assert_true_far_out(step)


@pytest.mark.parametrize(
    "text",
    [
        *("2^-k", "log(k)/k", "(-1)^k/k", "gamma(k)", "k^(d - 30) + 1", "1/((d - 30) k + 1)", "sin(k)"),
        *(
            "sqrt(1 - k)",
            "floor(1/k)",
            "k^(1/k)",
            "factorial2(1/k)",
            "k + 1/(d - 30)",
            "log(1/k)",
        ),
    ],
)
def test_no_leading_term_is_guessed(text):
    with pytest.raises(Unproved):
        lead(text)


def refused(rule, fact, *arguments, region=SPHERES, prover=None):
    with pytest.raises(Unproved):
        (prover or Prover()).by(rule, Judgement(fact, region), *arguments)


@pytest.mark.parametrize(
    ("text", "constant", "power"),
    [
        *(("k + 1", "2", "1"), ("k + 1", "1", "0"), ("k + 1", "1", "2"), ("2k", "2", "2"), ("1/k", "1", "1")),
        *(
            ("k", "k", "0"),
            ("k^k", "1", "k"),
            ("exp(k)", "e", "0"),
            ("exp(k)", "1", "0"),
            ("abs(k)", "-1", "1"),
        ),
    ],
)
def test_a_wrong_leading_term_is_refused(text, constant, power):
    refused("leading_parts", LEADS(k, read(text), read(constant), read(power), "whole"))


def test_parts_must_be_of_the_same_limit():
    even = lead("(-1)^k", "even")
    value = leading_of(even).value
    for stride in ("odd", "whole", "real"):
        refused("leading_parts", LEADS(k, -value, -1, 0, stride), even)
        refused("eventually", LEADS(k, value, 1, 0, stride), even, 1)
    refused("leading_parts", LEADS(Name("x"), -value, -1, 0, "even"), even)
    refused("leading_parts", LEADS(k, k, 1, 1, "few"))


def test_a_power_needs_a_positive_base_or_a_whole_exponent():
    small = Prover().by("leading_parts", Judgement(LEADS(k, 1 - k, 0, 2, "whole"), SPHERES), lead("-k"))
    refused("leading_parts", LEADS(k, (1 - k) ** HALF, 0, 1, "whole"), small)
    refused("leading_parts", LEADS(k, (1 - k) ** -1, 0, -2, "whole"), small)


def test_stirling_needs_a_growing_argument_and_a_fixed_shift():
    for text, shift in (("-k", HALF), ("1/k", HALF), ("1 + 1/k", HALF), ("k", k), ("k", 1 / (d - 1))):
        with pytest.raises(Unproved):
            Prover().lemma("stirling", SPHERES, lead(text), shift)
    assert leading_of(Prover().lemma("stirling", SPHERES, lead("k"), ONE)).value == gamma_ratio(k, ONE)


def test_eventually_cannot_suppose_its_region_away():
    true, false = lead("k"), LEADS(k, 2 * k, 1, 1, "whole")
    refused("eventually", false, true, 1)
    refused("eventually", false, true, k + 1)
    refused("eventually", false, true, 1, lead("-k"))
    refused("eventually", LEADS(k, 1 / (k - k), 1, 1, "whole"), true, 1)
    refused("eventually", LEADS(k, k, 1, 1, "whole"), true, 1 / (d - 1))
    for region in (where(k=exactly(0)), where(equal(k, 0))):
        refused("eventually", false, lead("k", region=ANYWHERE), 1, region=region)


def verdict(quantity, growth, rate, region=ALL):
    statement = Decay(read(quantity), Growth(growth), read(rate), "k", region)
    equation = Prover().prove(Judgement(equal(statement.quantity, statement.quantity), region))
    try:
        theorem = check(statement, argue_rate(statement, [equation]).roots)
    except Countered as found:
        theorem = check(Counterexample(statement, found.point), found.roots)
    except Unproved:
        return None
    return replay(json.loads(json.dumps(certificate(theorem)))).statement == statement


def test_each_comparison_of_random_power_laws():
    source = random.Random(1)
    for _ in range(12):
        even, odd, size = source.choice([-1, 0, 1, 2]), source.choice([0, 1, 2]), source.choice([1, 2])
        quantity = f"({even} * (1 + (-1)^k) + {odd} * (1 - (-1)^k))/(2k + 2)"
        rate = f"{size} k^({source.choice([-2, -1, -1, 0])})"
        with mpmath.workdps(60):
            ratios = [far(read(quantity), 10**20 + i) / far(read(rate), 10**20 + i) for i in (0, 1)]
        bounded, apart = all(abs(x) < 1e9 for x in ratios), all(abs(x) > 1e-9 for x in ratios)
        above = apart and (min(ratios) > 0 or None)
        truths = {
            "O": bounded,
            "Ω": above,
            "Θ": bounded and above,
            "~": all(abs(x - 1) < 1e-9 for x in ratios),
        }
        assert {growth: verdict(quantity, growth, rate, where(k=integers(2))) for growth in truths} == truths


@pytest.mark.parametrize(
    ("quantity", "growth", "rate", "truth"),
    [
        ("1/k", "~", "(1 + 10^-60)/k", False),
        ("1/k", "Θ", "k^(-1 + acosh(1.000001))", False),
        ("1/k", "O", "log(tanh(10))/k", None),
        ("1/k", "~", "(1 + floor(2^k/6) - 2^k/6)/k", None),
        ("1/k", "~", "1/(2 floor(k/2))", True),
        ("1/k", "O", "(d - 3)/((d - 3) k)", None),
        ("1/k", "Θ", "1/k + k^-d", True),
        ("(d - 30)/k", "Θ", "1/k", False),
        ("-1/k", "~", "-1/k", True),
        ("0", "O", "0", None),
    ],
)
def test_hard_rates(quantity, growth, rate, truth):
    assert verdict(quantity, growth, rate) is truth


def test_one_parity_refutes_and_does_not_prove():
    f, g = lead("1 + (-1)^k", "even"), lead("1", "even")
    value = leading_of(f).value
    at_least, equivalent = (COMPARED[x](value, 1) for x in (Growth.AT_LEAST, Growth.EQUIVALENT))
    prover = Prover()
    prover.by("compare_rates", Judgement(HOLDS(k, at_least, "even"), SPHERES), f, g)
    prover.by("compare_rates", Judgement(FAILS(k, equivalent, "whole"), SPHERES), f, g)
    refused("compare_rates", HOLDS(k, at_least, "whole"), f, g)
    refused("compare_rates", FAILS(k, equivalent, "odd"), f, g)
    refused("compare_rates", HOLDS(k, COMPARED[Growth.AT_LEAST](value, k), "even"), f, g)
    refused("both_parities", HOLDS(k, at_least, "whole"), prover=prover)
    prover.learn(*(Step("", (), Judgement(HOLDS(k, at_least, x), SPHERES)) for x in ("even", "odd")))
    refused("both_parities", HOLDS(k, at_least, Word("real")), prover=prover)


@pytest.mark.parametrize(
    "change",
    [
        {"margin": Number("0.1")},
        {"variable": "κ"},  # with no domain, it could print like another name
        {"region": Region((("k", every_other(2)), ("k", integers(1))))},
        {"region": where(k=integers(1, 10))},
        {"region": where(k=one_of(1, 2))},
        {"region": where(k=every_other(2), d=reals(k))},
        {"region": where(at_most(k, d), k=integers(1))},
    ],
)
def test_a_rate_needs_a_variable_that_grows_by_itself(change):
    statement = Decay(k, Growth.ORDER, k, "k", ALL)
    assert goals(statement)
    with pytest.raises(Rejected, match="cannot be proved"):
        check(replace(statement, **change), [])
