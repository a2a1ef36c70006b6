"""Ball arithmetic for terms, at the working precision: see ``theory.terms.precision``."""

from collections.abc import Sequence
from functools import partial

from flint import acb, arb

from theory.arithmetic.programs import REAL, Arithmetic, Operation, Program, Steps
from theory.arithmetic.spherical import SPHERICAL_RATIO, bessel_ratio
from theory.statements.notions import theta
from theory.terms.functions import whole_power
from theory.terms.term import Term
from theory.terms.values import about_zero

_WAVES = ("sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh")
MEROMORPHIC = (*_WAVES, "exp", "sinc", "erf", "erfc", "gamma", "rgamma")
_BRANCHED = ("sqrt", "log", "asin", "acos", "atan", "asinh", "acosh", "atanh")


def _power(base: acb, exponent: acb) -> acb:
    """|z^p| = |z|^p for a real p, which bounds it about 0, where FLINT does not."""
    if base.contains(0) and exponent.imag.is_zero() and exponent.real > 0:
        size = about_zero(REAL.functions["pow"](base.abs_upper(), exponent.real))
        return acb(size, size)
    return base**exponent


def _complex_cos(z: acb) -> acb:
    """The mean-value form keeps 1 − cos θ apart from 0 on a small ball near θ = 0."""
    return z.mid().cos() - (z - z.mid()) * z.sin() if z.rad() < 2**-6 else z.cos()


def _of_real_part(function: Operation) -> Operation:
    """Not finite if an argument is known not to be real, which a kink must not hide."""
    return lambda *parts: acb(function(*(z.real if z.imag.contains(0) else arb.nan() for z in parts)))


# Principal values. On a real interval that ends at a branch point these stay finite.
COMPLEX = Arithmetic(
    constant=acb,
    whole_power=whole_power,
    functions={
        **{name: getattr(acb, name) for name in (*MEROMORPHIC, *_BRANCHED)},
        **{name: _of_real_part(REAL.functions[name]) for name in ("abs", "sign", "floor", "max", "min")},
        "pow": _power,
        "cos": _complex_cos,
        "besseli": lambda order, x: x.bessel_i(order),
        SPHERICAL_RATIO.name: partial(bessel_ratio, 1),
    },
)


def in_balls(
    formula: Term, steps: Steps = (), arithmetic: Arithmetic = REAL, inputs: Sequence[Term] = (theta,)
) -> Program:
    return Program(formula, steps, inputs, arithmetic)


def enclosed(number: Term) -> arb:
    return in_balls(number, inputs=())()


def log2(size: arb) -> float:
    """Of the largest magnitude in a finite ball, as a float of any range."""
    return float("-inf") if size.is_zero() else float(size.abs_upper().log() / arb.const_log2())
