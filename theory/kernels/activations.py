"""What an activation does to a Gaussian pair. To add one, add an entry to ACTIVATIONS."""

from collections.abc import Callable
from dataclasses import dataclass

import sympy
from sympy import Expr, Rational, S, Symbol, asin, cos, exp, pi, sin, sqrt

from theory.arithmetic.hermite import TanhSeries

Dual = Callable[[Expr, Expr], Expr]


class SphericalRatio(sympy.Function):
    """(sin x − x cos x)/x³, which is entire."""

    nargs = 1


@dataclass(frozen=True)
class Smooth:
    """E[σ(u) σ(v)] and E[σ′(u) σ′(v)] for centred normals, from their variance and correlation."""

    dual: Dual
    derivative_dual: Dual
    odd: bool = False


@dataclass(frozen=True)
class Rectifier:
    """max(x, slope·x). Its duals, at variance 1, are analytic in the angle but not in the correlation."""

    slope: Expr

    def dual(self, angle: Expr) -> Expr:
        relu = (sin(angle) + (pi - angle) * cos(angle)) / (2 * pi)
        return self.slope * cos(angle) + (1 - self.slope) ** 2 * relu

    def derivative_dual(self, angle: Expr) -> Expr:
        return self.slope + (1 - self.slope) ** 2 * (pi - angle) / (2 * pi)

    def gap(self, angle: Expr) -> Expr:
        """(dual(0) − dual(angle))/angle², with nothing left to cancel near 0."""
        even = (1 + self.slope**2) * sympy.sinc(angle / 2) ** 2 / 4
        return even - (1 - self.slope) ** 2 * angle * SphericalRatio(angle) / (2 * pi)


def _closed(dual: Dual, *, odd: bool = False) -> Smooth:
    """By Price's theorem the derivative's dual is the dual's derivative in the covariance."""

    def derivative_dual(variance: Expr, correlation: Expr) -> Expr:
        q, rho = Symbol("q"), Symbol("rho")
        return (dual(q, rho).diff(rho) / q).xreplace({q: variance, rho: correlation})

    return Smooth(dual, derivative_dual, odd)


def _erf(q: Expr, rho: Expr) -> Expr:
    return 2 / pi * asin(2 * q / (1 + 2 * q) * rho)


def _gelu(q: Expr, rho: Expr) -> Expr:
    """Of x·Φ(x), by Gaussian integration by parts."""
    r = q / (1 + q) * rho
    curved = (q**2 + (1 - q**2) * r**2) / ((1 + q) * sqrt(1 - r**2))
    return q * rho / 4 + (q * rho * asin(r) + curved) / (2 * pi)


def _sin(q: Expr, rho: Expr) -> Expr:
    return exp(-q) * sympy.sinh(q * rho)


ACTIVATIONS: dict[str, Smooth | Rectifier] = {
    "relu": Rectifier(S.Zero),
    "leaky-relu": Rectifier(Rational(1, 10)),
    "erf": _closed(_erf, odd=True),
    "gelu": _closed(_gelu),
    "sin": _closed(_sin, odd=True),
    "tanh": Smooth(lambda q, rho: TanhSeries(0, q, rho), lambda q, rho: TanhSeries(1, q, rho), odd=True),
    # The logistic function is (1 + tanh(x/2))/2.
    "sigmoid": Smooth(
        lambda q, rho: (1 + TanhSeries(0, q / 4, rho)) / 4, lambda q, rho: TanhSeries(1, q / 4, rho) / 16
    ),
}
