"""Ball arithmetic for formulas. Precision is python-flint's, so set it with ``ctx.workprec``."""

import math
from collections.abc import Sequence
from functools import partial, reduce
from typing import Any

from flint import acb, arb, fmpq
from sympy import Expr

from theory.arithmetic.programs import Arithmetic, Operation, Program, Steps
from theory.symbols import theta

_WAVES = ("sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "coth")
MEROMORPHIC = (*_WAVES, "exp", "sinc", "erf", "erfc", "gamma")
_BRANCHED = ("log", "asin", "acos", "atan", "asinh", "acosh", "atanh")


def _methods(kind: type, *names: str) -> dict[str, Operation]:
    return {name: getattr(kind, name) for name in names}


def whole_power(base: Any, exponent: int) -> Any:
    """FLINT's general power is undefined on a ball about zero; a product is not."""
    if exponent < 0:
        return 1 / whole_power(base, -exponent)
    if exponent <= 1:
        return base if exponent else type(base)(1)
    half = whole_power(base, exponent // 2)
    return half * half * base if exponent % 2 else half * half


def _power(base: Any, exponent: Any) -> Any:
    return base.sqrt() if exponent == 0.5 else base**exponent


def bessel_ratio(order: int, x: Any) -> Any:
    """j_n(x)/xⁿ, of the spherical Bessel function: sinc for n = 0, and SphericalRatio for n = 1."""
    return (-x * x / 4).hypgeom_0f1(type(x)(order + 1.5)) / math.prod(range(1, 2 * order + 2, 2))


def _spherical_ratio(x: arb) -> arb:
    if not x.abs_lower() > 2**-6:
        return bessel_ratio(1, x)
    sine, cosine = x.sin_cos()
    return (sine - x * cosine) / (x * x * x)


def _complex_cos(z: acb) -> acb:
    """The mean-value form keeps 1 − cos θ apart from 0 on a small ball near θ = 0."""
    return z.mid().cos() - (z - z.mid()) * z.sin() if z.rad() < 2**-6 else z.cos()


def _of_real_part(function: Operation) -> Operation:
    """Not finite if an argument is known not to be real, which a kink must not hide."""
    return lambda *parts: acb(function(*(z.real if z.imag.contains(0) else arb.nan() for z in parts)))


_KINKS: dict[str, Operation] = {
    "Abs": abs,
    "sign": arb.sgn,
    "floor": arb.floor,
    "ceiling": arb.ceil,
    "Max": lambda *parts: reduce(arb.max, parts),
    "Min": lambda *parts: reduce(arb.min, parts),
}
_BOTH: dict[str, Operation] = {
    "Pow": _power,
    "factorial": lambda x: (x + 1).gamma(),
    "besseli": lambda order, x: x.bessel_i(order),
}

REAL = Arithmetic(
    constant=lambda value: value,
    whole_power=whole_power,
    functions=_methods(arb, *MEROMORPHIC, *_BRANCHED)
    | _KINKS
    | _BOTH
    | {"Pi": arb.pi, "Exp1": arb.const_e, "SphericalRatio": _spherical_ratio},
)

# Principal values. On a real interval that ends at a branch point these stay finite, where REAL gives NaN.
COMPLEX = Arithmetic(
    constant=acb,
    whole_power=whole_power,
    functions=_methods(acb, *MEROMORPHIC, *_BRANCHED)
    | {name: _of_real_part(function) for name, function in _KINKS.items()}
    | _BOTH
    | {"cos": _complex_cos, "SphericalRatio": partial(bessel_ratio, 1)},
)


def in_balls(
    formula: Expr, steps: Steps = (), arithmetic: Arithmetic = REAL, inputs: Sequence[Expr] = (theta,)
) -> Program:
    return Program(formula, steps, inputs, arithmetic, REAL)


def enclosed(number: Expr) -> arb:
    return in_balls(number, inputs=())()


def about_zero(radius: arb) -> arb:
    return arb(0, radius.abs_upper())


def ends(ball: arb) -> tuple[fmpq, fmpq]:
    """The ball as an interval, exactly."""
    middle, radius = ball.mid().fmpq(), ball.rad().fmpq()
    return middle - radius, middle + radius


def log2(size: arb) -> float:
    """Of the largest magnitude in a finite ball, as a float of any range."""
    return float("-inf") if size.is_zero() else float(size.abs_upper().log() / arb.const_log2())
