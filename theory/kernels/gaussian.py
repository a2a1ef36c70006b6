"""Expectations over a Gaussian weight vector, as functions of the angle between two unit inputs."""

from functools import cache

import sympy
from sympy import Eq, Expr, Function, Integral, Limit, S, Symbol, cos, exp, factorial, oo, pi, sin

from theory.errors import InputError, Unproved
from theory.proofs.calculus import trigonometric_integral
from theory.proofs.derivation import Derivation
from theory.proofs.lemmas import CALCULUS, EXPONENTIAL, POLAR_GAUSSIAN
from theory.proofs.trigonometric import cosine_polynomials
from theory.symbols import t, theta

MOST_ORDER = 16

_radius = Symbol("r", nonnegative=True)
_angle = Symbol("psi", real=True)
_turn = Symbol("v", real=True)


def arc_cosine(order: int, derivation: Derivation) -> Expr:
    """E[(w·x)₊^order (w·x′)₊^order] for w ~ N(0, I). Order 0 is the step function."""
    if not 0 <= order <= MOST_ORDER:
        raise InputError(f"the order of an arc-cosine kernel must be from 0 to {MOST_ORDER}, not {order}")
    kernel, steps = _arc_cosine(order)
    derivation.include(steps)
    return kernel


@cache
def _arc_cosine(order: int) -> tuple[Expr, Derivation]:
    derivation = Derivation()
    radial = _radial_moment(order, derivation)
    # The half circles about x (at angle 0) and x′ (at angle θ ≤ π) overlap on one arc.
    low = derivation.at_most("the arc where both are active starts with that of x′", -pi / 2, theta - pi / 2)
    high = pi / 2
    derivation.at_most("and ends with that of x", high, theta + pi / 2)
    # With v = 2ψ − θ and t = cos θ, the integrand is a polynomial in t and cos v.
    v = 2 * _angle - theta
    product = cos(_angle) * cos(_angle - theta)
    if order:
        product = derivation.equal("(w·x)(w·x′)/r², in v = 2ψ − θ", product, (cos(theta) + cos(v)) / 2)
    integrand = product.subs({cos(v): cos(_turn), cos(theta): t}) ** order / v.diff(_angle)
    limits = (_turn, v.subs(_angle, low), v.subs(_angle, high))
    angular = trigonometric_integral(integrand, limits, "integrate over the arc", derivation).subs(
        t, cos(theta)
    )
    expectation = radial * angular / (2 * pi)
    name = Function(f"arccos{order}")(theta)
    derivation.cite(
        POLAR_GAUSSIAN,
        f"E[(w·x)₊^{order} (w·x′)₊^{order}] is the radial moment times the mean over ψ",
        Eq(name, expectation, evaluate=False),
    )
    return derivation.rewrite("collect terms", expectation, tidied(expectation)), derivation


def _radial_moment(order: int, derivation: Derivation) -> Expr:
    """E[r^(2·order)]."""
    half_square = _radius**2 / 2
    polynomial = 2**order * factorial(order) * sum(half_square**i / factorial(i) for i in range(order + 1))
    primitive = -polynomial * exp(-half_square)
    integrand = derivation.derivative(
        "an antiderivative", primitive, _radius, _radius ** (2 * order + 1) * exp(-half_square)
    )
    far = Eq(Limit(primitive, _radius, oo), S.Zero, evaluate=False)
    derivation.cite(EXPONENTIAL, "it is a polynomial over exp(r²/2)", far)
    moment = far.rhs - primitive.subs(_radius, 0)
    derivation.cite(
        CALCULUS, "the radial moment", Eq(Integral(integrand, (_radius, 0, oo)), moment, evaluate=False)
    )
    return moment


def tidied(kernel: Expr) -> Expr:
    """As papers write it: polynomials in cos θ, times 1, π − θ and sin θ."""
    parts = cosine_polynomials(kernel)
    if parts is None:
        raise Unproved(f"{kernel} is not of the arc-cosine kind")
    p, q, r = parts
    rest, angle, sine = (
        sympy.factor_terms(part.expand()).subs(t, cos(theta)) for part in (p + pi * q, -q, r)
    )
    return rest + angle * (pi - theta) + sine * sin(theta)
