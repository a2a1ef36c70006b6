"""A bound's values, where float64 overflows or cancels, against mpmath."""

import random

import mpmath
import numpy as np
import pytest
import sympy

from checks.own.bounds import bound_claim
from checks.run.bounds import check_bound
from checks.tails.curves import curve_of
from checks.tails.exceedances import thresholds
from checks.tails.intervals import float_ends
from checks.tails.statistics import named_statistic
from theory.kernels.kernel import formula_kernel
from theory.terms.term import Name, Number, Term

SMALL = {"ranges": {"n": [16, 170], "K": [1]}, "trials": 512}
GRAM = "2 D^2 exp(-n eps^2/8)"


@pytest.mark.parametrize(
    ("text", "true"),
    [
        ("n! e^n/n^n * exp(-n eps)", lambda n, x: mpmath.fac(n) * mpmath.e**n / n**n * mpmath.exp(-n * x)),
        ("e^(n eps)/(1+eps)^((1+eps) n)", lambda n, x: mpmath.exp(n * x - (1 + x) * n * mpmath.log1p(x))),
        ("(10^30 + exp(-eps)) - 10^30", lambda n, x: mpmath.exp(-x)),
        ("10^400 exp(-1000 eps)", lambda n, x: 10**400 * mpmath.exp(-1000 * x)),
        ("(1 - exp(-10^-30 eps)) 10^29", lambda n, x: -mpmath.expm1(-x / 10**30) * 10**29),
        ("1/gamma(1 + eps)", lambda n, x: mpmath.rgamma(1 + x)),
        ("(2^n/6 - floor(2^n/6))/eps", lambda n, x: 2 / (3 * x)),
    ],
)
def test_the_curve_is_the_formula_rounded_upwards(text, true):
    allowed = curve_of(bound_claim("gram", tail=text).statement).allowed({"n": 170})
    with mpmath.workdps(60):
        for eps, found in zip(thresholds()[::7], allowed[::7], strict=True):
            right = min(1, true(mpmath.mpf(170), mpmath.mpf(repr(float(eps)))))
            assert right * (1 - 1e-40) <= found <= right * (1 + 1e-8) + 2e-14


def test_float_ends_hold_the_value_of_random_terms():
    chance, points = random.Random(0), np.array([1e-10, 0.001, 0.3, 1.0, 2.5, 700.0, 1e10])
    mp = mpmath
    unary = {"neg": mp.fneg, "abs": abs, "inv": lambda x: 1 / x, "floor": mp.floor, "atan": mp.atan}
    unary |= {name: getattr(mp, name) for name in ("exp", "log", "sqrt", "tanh", "cosh")}
    binary = {"add": mp.fadd, "mul": mp.fmul, "pow": mp.power, "max": max, "min": min}
    numbers = ["1", "2", "3", "-1", "0.1", "1e30", "-1e30", "1e-200", "-1e-200", "1e200"]

    def grown(depth):
        if depth == 0:
            return Name("x") if chance.random() < 0.6 else Number(chance.choice(numbers))
        head = chance.choice([*unary, *binary, *binary])
        return Term(head, *(grown(chance.randrange(depth)) for _ in range(1 + (head in binary))))

    def value(part, x):
        if not part.args:
            return x if part.names else mp.mpf(part.spelling)
        inner = [value(each, x) for each in part.args]
        if part.head in ("exp", "cosh", "tanh", "pow") and abs(inner[-1]) > 1e5:
            raise OverflowError
        found = (unary | binary)[part.head](*inner)
        assert mp.im(found) == 0, part
        return mp.re(found)

    told = 0
    with mpmath.workdps(900):
        for formula in (grown(4) for _ in range(400)):
            for x, low, high in zip(points, *float_ends(formula, "x", points, {}), strict=True):
                if not np.isnan(low):
                    try:
                        assert low <= value(formula, mp.mpf(repr(float(x)))) <= high, (formula, x)
                    except OverflowError:
                        continue
                    told += 1
    assert told > 1500


@pytest.mark.parametrize(
    "form",
    [
        {"tail": f"{GRAM} n! e^n/n^n"},
        {"tail": f"({GRAM} + 10^30) - 10^30"},
        {"error": "(sqrt(8 log(2D^2/delta)/n) + 10^30) - 10^30"},
    ],
)
def test_overflow_and_cancellation_refute_no_true_bound(form):
    assert check_bound("gram", **form, **SMALL).claims[0].verdict.passes


@pytest.mark.parametrize(
    "tail",
    [
        "exp(-9 n eps^2) exp(n^2)/exp(n^2)",
        "exp(-9 n eps^2 + 10^6 eps)/exp(10^6 eps)",
        f"{GRAM} (1 + 3/2 * (floor(2^n/6) - 2^n/6))",  # 0 for an even n
    ],
)
def test_they_hide_no_false_one(tail):
    assert check_bound("gram", tail=tail, **SMALL).claims[0].verdict == "refuted"


@pytest.mark.parametrize(
    "factor", ["(1 + min(1, max(0, n - 500)) (floor(2^n/6) - 2^n/6))", "(n-500)/(n-500)"]
)
def test_a_factor_that_sympy_takes_for_one_is_not_proved(factor):
    assert check_bound("gram", tail=f"{GRAM} {factor}", **SMALL).claims[0].verdict == "consistent"


def test_the_refuting_value_comes_from_balls(monkeypatch):
    monkeypatch.setattr("checks.tails.formulas.float_ends", lambda f, v, points, _: (0 * points, 0 * points))
    for form in ({"tail": "1"}, {"error": "100"}):
        claim = check_bound("gram", **form, **SMALL).claims[0]
        assert "did not confirm" in " ".join(claim.evidence[0].remarks)


def test_a_statistic_that_is_only_rounding_refutes_nothing():
    statistic = named_statistic("compressed", kernel=formula_kernel("10^8"))
    claim = check_bound(statistic, tail="exp(-10^12 eps)", ranges={"K": 0, "n": [7, 100, 1000]}).claims[0]
    assert claim.verdict != "refuted"
    assert "rounding" in claim.summary


def test_a_sympy_expression_is_tested_whether_or_not_a_term_can_say_it():
    n, eps, C = sympy.symbols("n eps C")
    false = sympy.exp(-9 * n * eps**2)
    for tail in (false, sympy.Piecewise((1, eps < 0.01), (false, True))):
        assert check_bound("gram", tail=tail, **SMALL).claims[0].verdict == "refuted"
    unknown = sympy.Piecewise((1, eps < 0.01), (9 * sympy.exp(-C * n * eps**2), True))
    assert "largest C" in check_bound("gram", tail=unknown, **SMALL).claims[0].summary
