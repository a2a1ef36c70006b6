"""Derived kernels and eigenvalues, against quadrature and formulas that the derivations do not use."""

import mpmath
import pytest
import sympy
from sympy import Abs, Rational, S, Symbol, cos, exp, gamma, pi, rf, sin

from theory.arithmetic.multiplicity import multiplicity
from theory.errors import InputError
from theory.exact import circle, sphere
from theory.exact.counting import general_multiplicity, general_rank
from theory.kernels.kernel import named_kernel
from theory.kernels.two_layer import NAMES
from theory.proofs.derivation import Derivation
from theory.proofs.trigonometric import summed, trigonometric_terms
from theory.symbols import d, theta


def kernel(name):
    return named_kernel(name).formula


def integral(expression, degree, dim):
    """By mpmath's adaptive rule and hypergeometric P_k, which the product does not check itself with."""
    function, half = sympy.lambdify(theta, expression, "mpmath"), mpmath.mpf(dim) / 2

    def integrand(x):
        zonal = mpmath.hyp2f1(-degree, degree + dim - 1, half, mpmath.sin(x / 2) ** 2, zeroprec=200)
        return function(x) * zonal * mpmath.sin(x) ** (dim - 1)

    return float(
        mpmath.quad(integrand, [0, 1, 2, mpmath.pi], method="gauss-legendre") / mpmath.beta(0.5, half)
    )


def close(value):
    return pytest.approx(float(value), rel=1e-11, abs=1e-14)


@pytest.mark.parametrize("order", range(5))
def test_arc_cosine_is_cho_and_sauls_derivative_formula(order):
    # J_n = (−1)ⁿ sin^(2n+1)θ (∂/∂θ / sin θ)ⁿ ((π−θ)/sin θ).
    inner = (pi - theta) / sin(theta)
    for _ in range(order):
        inner = -inner.diff(theta) / sin(theta)
    known = sin(theta) ** (2 * order + 1) * inner / (2 * pi)
    for angle in (Rational(1, 3), Rational(5, 2)):
        assert float(kernel(f"arccos{order}").subs(theta, angle)) == close(known.subs(theta, angle))


def test_the_named_kernels_are_sums_of_arc_cosine_kernels():
    step, ramp = (pi - theta) / (2 * pi), (sin(theta) + (pi - theta) * cos(theta)) / (2 * pi)
    plain = cos(theta) * step + ramp
    for name, known in zip(NAMES, (step, ramp, plain + step, plain, plain + ramp), strict=True):
        assert (kernel(name) - known).expand() == 0


def test_bad_requests_are_refused():
    for request in (
        lambda: kernel("relu"),
        lambda: kernel("arccos-1"),
        lambda: kernel("arccos17"),
        lambda: multiplicity(0, 1),
        lambda: multiplicity(2, -1),
    ):
        with pytest.raises(InputError):
            request()


def test_terms_sum_to_the_expression():
    expression = (theta + sin(2 * theta - 1)) ** 3 * cos(theta) + sin(-theta) * cos(5 * theta)
    for angle in (0.3, 2.9):
        found = summed(trigonometric_terms(expression)).subs(theta, angle)
        assert float(found) == close(expression.subs(theta, angle))
    assert trigonometric_terms(sin(theta) ** 2 + cos(theta) ** 2) == {(0, 0): (1, 0)}


@pytest.mark.parametrize(
    "expression",
    [
        exp(cos(theta)),
        Abs(cos(theta)),
        1 / (2 + cos(theta)),
        sin(theta / 2),
        cos(theta**2),
        cos(theta) ** 10**9,
    ],
)
def test_other_kernels_have_no_general_term(expression):
    assert circle.general_term(expression) is None
    assert sphere.general_term(expression) is None


@pytest.mark.parametrize(
    "expression",
    [
        S.Zero,
        (pi - theta) ** 2,
        theta**3 * sin(2 * theta) + cos(theta) ** 3,
        theta * sin(theta) * cos(4 * theta),
    ],
)
def test_the_circle_at_resonances_and_beyond(expression):
    term = circle.general_term(expression)
    for degree in (*range(7), 12, 13):
        assert sum(branch.covers(degree) for branch in term.branches) == 1
        assert float(term.at(degree)) == close(integral(expression, degree, 1))


@pytest.mark.parametrize(
    "expression", [S(2), (1 + cos(theta)) ** 5, sin(3 * theta) - theta * cos(theta) ** 2 + sin(2 * theta) / 3]
)
def test_the_sphere_in_dimensions_that_it_was_not_confirmed_in(expression):
    term = sphere.general_term(expression)
    for degree in (*range(5), 10, 11):
        assert sum(branch.covers(degree) for branch in term.branches) == 1
        for dim in (3, 12):
            assert float(term.at(degree, dim)) == close(integral(expression, degree, dim))


@pytest.mark.parametrize("order", range(4))
def test_arc_cosine_eigenvalues_are_squares_of_the_activations(order):
    term = sphere.general_term(kernel(f"arccos{order}"))
    for dim in map(S, (1, 4, 783)):
        for degree in map(S, (0, 1, 2, 3, 4, 5, 100, 101)):
            ramp = gamma(order + 1) * gamma((dim + 1) / 2) / 2 ** (order + 1)
            ramp /= gamma((order - degree) / 2 + 1) * gamma((order + degree + dim + 1) / 2)
            assert (term.at(degree, dim) - 2**order * rf((dim + 1) / 2, order) * ramp**2).expand() == 0


@pytest.mark.parametrize("name", NAMES)
def test_the_sphere_at_dimension_one_is_the_circle(name):
    round_, flat = sphere.general_term(kernel(name)), circle.general_term(kernel(name))
    assert all((round_.at(degree, 1) - flat.at(degree)).expand() == 0 for degree in (*range(6), 200, 201))


def test_the_formula_follows_the_kernel():
    slope = Symbol("slope", real=True)
    leaky = sphere.general_term((1 - slope) ** 2 * kernel("arccos1") + slope * cos(theta))
    relu = sphere.general_term(kernel("arccos1"))
    assert sympy.cancel(leaky.branch(6).expression / relu.branch(6).expression - (1 - slope) ** 2) == 0
    assert sympy.cancel(leaky.at(1) - (1 + slope) ** 2 / (4 * (d + 1))) == 0
    he = sphere.general_term(kernel("relu-ntk-he"))
    assert [str(he.at(degree, 2)) for degree in range(5)] == ["7/16", "1/4", "13/256", "0", "3/1024"]
    assert sphere.general_term(theta**2) is None


def test_multiplicities_and_ranks():
    counts, ranks = general_multiplicity(Derivation()), general_rank(Derivation())
    assert [multiplicity(1, i) for i in range(4)] == [1, 2, 2, 2]
    assert [multiplicity(2, i) for i in range(9)] == [2 * i + 1 for i in range(9)]
    assert [multiplicity(3, i) for i in range(9)] == [(i + 1) ** 2 for i in range(9)]
    for dim in (1, 2, 783):
        for degree in range(6):
            assert counts.at(degree, dim) == multiplicity(dim, degree)
            assert ranks.at(degree, dim) == sum(multiplicity(dim, i) for i in range(degree))
