"""Kinks that are tiny, that only touch zero or that are many, against mpmath; and tables in threads."""

from concurrent.futures import ThreadPoolExecutor

import mpmath
import pytest
from flint import ctx
from mpmath import acos, acosh, cos, exp, mpf, pi, sin, sqrt

from theory import (
    eigenvalue_table,
    eigenvalues,
    formula_kernel,
    named_kernel,
    network_kernel,
    predict_learning,
)
from theory.errors import InputError


def assert_table(formula, function, breaks=(), dim=1, degrees=(0, 2), end=None):
    """``function`` is the kernel with its kinks resolved by hand, and is 0 past ``end``."""
    table = eigenvalue_table(formula_kernel(formula), dim=dim, max_degree=max(degrees))
    assert table.spectrum.rigorous
    zonal = {1: lambda k, x: cos(k * x) / pi, 2: lambda k, x: mpmath.legendre(k, cos(x)) * sin(x) / 2}[dim]
    for k in degrees:
        top = end or pi
        size = abs(function(top / 3)) or 1  # mpmath's tolerance is absolute
        points = [0, *(x / top for x in breaks), 1]
        mean = mpmath.quad(
            lambda u, k=k, top=top, size=size: function(u * top) * zonal(k, u * top) / size, points
        )
        assert mpf(table.rows[k].value.value) == mpf(mpmath.nstr(mean * top * size, 15))


@pytest.mark.parametrize(
    ("constant", "value"),
    [
        ("acosh(1.00000001)", lambda: acosh(mpf("1.00000001"))),
        ("acosh(1 + 10^-80)", lambda: acosh(1 + mpf(10) ** -80)),
        ("(sqrt(10^60 + 1) - 10^30)", lambda: sqrt(mpf(10) ** 60 + 1) - 10**30),
        ("(-log(tanh(10)))", lambda: -mpmath.log(mpmath.tanh(10))),
        ("sqrt((acosh(1.00000001) - 0.00015)^2)", lambda: mpf("0.00015") - acosh(mpf("1.00000001"))),
        ("(1 - erf(8))", lambda: mpmath.erfc(8)),
    ],
)
def test_a_tiny_constant_in_a_kink(constant, value):
    with mpmath.workdps(120):
        width = value()
    with mpmath.workdps(30):
        assert_table(f"max({constant} - theta, 0)", lambda x: width - x, end=width)


@pytest.mark.parametrize(
    ("formula", "function", "breaks"),
    [
        ("abs(theta - sin(theta))", lambda x: x - sin(x), list),
        ("abs(1 - t - theta^2/2)", lambda x: cos(x) - 1 + x**2 / 2, list),
        ("abs(1 - t - theta^2/2 + theta^4/24)", lambda x: 1 - cos(x) - x**2 / 2 + x**4 / 24, list),
        ("sqrt(theta - sin(theta))", lambda x: sqrt(x - sin(x)), list),
        ("(sin(theta) + (pi - theta) t)^(1/3)", lambda x: mpmath.cbrt(abs(sin(x) + (pi - x) * cos(x))), list),
        ("acos(1 - (theta - sin(theta))/4)", lambda x: acos(1 - (x - sin(x)) / 4), list),
        ("abs(sqrt(theta) - sin(sqrt(theta)))", lambda x: sqrt(x) - sin(sqrt(x)), list),
        ("abs(exp(t) - 1 - t)", lambda x: exp(cos(x)) - 1 - cos(x), list),
        ("abs(sin(t) - t)", lambda x: abs(sin(cos(x)) - cos(x)), lambda: [pi / 2]),
        ("sqrt(t^2 - 2t/3 + 1/9)", lambda x: abs(cos(x) - mpf(1) / 3), lambda: [acos(mpf(1) / 3)]),
        (
            "sign(t^3 - t^2 + t/3 - 1/27)",
            lambda x: mpmath.sign(3 * cos(x) - 1),
            lambda: [acos(mpf(1) / 3)],
        ),
        (
            "max(1e-20 - t^2 + 2t/3 - 1/9, 0)",
            lambda x: max(1 - 10**20 * (cos(x) - mpf(1) / 3) ** 2, 0) / mpf(10) ** 20,
            lambda: [acos(mpf(1) / 3 + side / mpf(10) ** 10) for side in (1, -1)],
        ),
        ("abs(besseli(0, theta) - 1 - theta^2/4)", lambda x: mpmath.besseli(0, x) - 1 - x**2 / 4, list),
        ("binomial(3, t)", lambda x: mpmath.binomial(3, cos(x)), list),
        ("binomial(t + 2, 1/2)", lambda x: mpmath.binomial(cos(x) + 2, 0.5), list),
        ("factorial2(floor(theta) + 2)", lambda x: mpmath.fac2(int(x) + 2), lambda: [1, 2, 3]),
    ],
)
def test_an_argument_that_only_touches_zero_and_rare_functions(formula, function, breaks):
    with mpmath.workdps(60):
        assert_table(formula, function, breaks())


def test_a_kink_that_is_none_leaves_the_arc_cosine_kernel():
    found = eigenvalues(formula_kernel("max(sin(theta) + (pi-theta) t, 0)"), 5, 4)
    expected = [2 * float(pi) * x for x in eigenvalues(named_kernel("arccos1"), 5, 4)]
    assert found == pytest.approx(expected, rel=1e-14, abs=0)


def test_a_binomial_has_the_table_of_its_polynomial():
    found, expected = (
        eigenvalue_table(formula_kernel(x), dim=3) for x in ("binomial(t+2, 2)", "(t+2)(t+1)/2")
    )
    assert found.rows == expected.rows and found.rows[2].exact > 0


def test_hundreds_of_jumps():
    # On S² the eigenvalue of degree 1 is half the integral of t·κ, which is a finite sum.
    table = eigenvalue_table(formula_kernel("floor(250 t)"), dim=2, max_degree=1)
    with mpmath.workdps(30):
        expected = mpf(sum(i * (2 * i + 1) for i in range(-250, 250))) / (4 * 250**2)
        assert [mpf(row.value.value) for row in table.rows] == [-0.5, mpf(mpmath.nstr(expected, 15))]


@pytest.mark.parametrize("formula", ["floor(10^6 t)", "abs(sin(10^5 theta))", "theta floor(1/theta)"])
def test_too_many_jumps_are_named(formula):
    with pytest.raises(InputError, match="jumps"):
        eigenvalue_table(formula_kernel(formula))


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("t + sign(sqrt(2) sqrt(3) - sqrt(6))", "cannot be decided"),
        ("max(t, 0)/max(t, 0)", "not real and finite"),
        ("sqrt((t - 0.3)^2 - 1e-9)", "root of a negative number"),
        ("1 + 0 sqrt(t)", "root of a negative number"),
        ("sin(1/theta)", "not real and finite at theta = 0"),
        ("binomial(t, 5000)", "at most 1,000 factors"),
    ],
)
def test_what_cannot_be_told_is_refused(formula, cause):
    with pytest.raises(InputError, match=cause):
        formula_kernel(formula)


def test_a_limit_at_an_end_keeps_a_tiny_constant():
    table = eigenvalue_table(formula_kernel("sin(acosh(1.00000001) theta)/theta"), max_degree=0)
    with mpmath.workdps(40):
        assert table.trace.value == mpmath.nstr(acosh(mpf("1.00000001")), 15)


def test_a_wrong_limit_is_refused(monkeypatch):
    monkeypatch.setattr(
        "theory.kernels.formulas.in_worker", lambda *_, seconds: formula_kernel("1 + 1e-90").trace
    )
    with pytest.raises(InputError, match="at theta = 0"):
        formula_kernel("sin(theta)/theta")


def test_an_estimate_does_not_take_an_unseen_sliver_for_zero():
    table = eigenvalue_table(formula_kernel("max(1e-40 - theta, 0) sin(theta)/theta"), max_degree=0, digits=5)
    assert table.rows[0].value.value == "1.5915e-81"  # 1e-80/2π


def test_a_tiny_part_of_the_other_parity_is_kept():
    kernel = formula_kernel("exp(t^2) + t max(acosh(1.00000001) - 0.0001, 0)")
    with mpmath.workdps(40):
        expected = float(acosh(mpf("1.00000001")) - mpf("0.0001")) / 2
    assert kernel.parity is None
    assert eigenvalues(kernel, 1, 1)[1] == pytest.approx(expected, rel=1e-14)


def test_threads_and_the_callers_precision_change_no_digit():
    jobs = [
        lambda: eigenvalue_table(formula_kernel("exp(t)"), dim=3, digits=60, samples=9).rows,
        lambda: eigenvalue_table(formula_kernel("abs(theta - sin(theta))"), digits=60).rows,
        lambda: eigenvalue_table(named_kernel("relu-ntk"), dim=2, digits=60).rows,
        lambda: eigenvalue_table(network_kernel("ntk", depth=2, bias_std=0.1), digits=5).rows,
        lambda: eigenvalues(network_kernel("nngp", activation="tanh"), 2, 3),
        lambda: predict_learning(formula_kernel("exp(t)"), dim=2, max_degree=2).curve,
        lambda: network_kernel("ntk", depth=3, activation="erf").trace,
    ]
    alone = [job() for job in jobs]
    with ctx.workprec(11), mpmath.workprec(17), ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda job: job(), jobs * 2))
        assert (ctx.prec, ctx.cap, mpmath.mp.prec) == (11, 10, 17)
    assert together == alone * 2
