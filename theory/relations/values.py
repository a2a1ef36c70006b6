"""The value of an expression: exactly at a point, or enclosed in a ball over a region."""

import math
import re
from collections.abc import Callable, Mapping

import sympy
from flint import arb, ctx, fmpq
from sympy import Expr, Symbol

from theory.arithmetic.programs import REAL
from theory.proofs.operations import FUNCTIONS, checked, power
from theory.relations.domains import Point
from theory.terms.decimals import decimal
from theory.terms.functions import SPELLINGS


def substitute(expression: Expr, values: Point) -> Expr:
    """Like xreplace, but raises InputError rather than make a huge number or pass through a pole."""
    if not expression.args or not expression.free_symbols & values.keys():
        return values.get(expression, expression)
    arguments = [substitute(argument, values) for argument in expression.args]
    if expression.is_Pow:
        return checked(power(*arguments))
    name = type(expression).__name__
    return checked(FUNCTIONS[name].apply(*arguments) if name in FUNCTIONS else expression.func(*arguments))


def enclose(expression: Expr, balls: Mapping[Symbol, arb]) -> arb:
    """A ball that holds the value at each point of the balls where it is defined; NaN if none is known."""
    if expression.is_Symbol:
        return balls[expression]
    if expression.is_Rational:
        return arb(fmpq(expression.p, expression.q))
    name = type(expression).__name__
    if name not in _BALLS:
        return arb.nan()
    arguments = [enclose(argument, balls) for argument in expression.args]
    return _BALLS[name](*arguments) if all(x.is_finite() for x in arguments) else arb.nan()


def ball_at(expression: Expr, point: Point, bits: int = 256) -> arb:
    with ctx.workprec(bits):
        return enclose(expression, {symbol: enclose(value, {}) for symbol, value in point.items()})


def _power(base: arb, exponent: arb) -> arb:
    if exponent.is_integer() and abs(exponent) < 2**64:
        return REAL.whole_power(base, int(exponent.unique_fmpz()))
    if base > 0:
        return (base.lower() ** exponent).union(base.upper() ** exponent)
    if exponent > 0 and not exponent.contains_integer() and base.upper() >= 0:
        return (base.upper() ** exponent).union(0)  # a negative base gives no real value
    return arb.nan()


def _on_unit_interval(function: Callable[[arb], arb]) -> Callable[[arb], arb]:
    """For a monotone function that has no real value beyond ±1."""
    return lambda x: function(max(x.lower(), arb(-1))).union(function(min(x.upper(), arb(1))))


def _binomial(top: arb, bottom: arb) -> arb:
    if bottom.is_integer() and 0 <= bottom < 64:
        return top.bin(int(bottom.unique_fmpz()))
    return (top + 1).gamma() * (bottom + 1).rgamma() * (top - bottom + 1).rgamma()


def _double_factorial(x: arb) -> arb:
    if not x.is_integer():
        return arb.nan()
    even = 2 ** (x / 2) * (x / 2 + 1).gamma()
    return even if (x / 2).is_integer() else even * (2 / arb.pi()).sqrt()


_BALLS: dict[str, Callable[..., arb]] = {
    **{word: REAL.functions[head] for word, head in SPELLINGS.items()},
    "Pi": arb.pi,
    "Exp1": arb.const_e,
    "coth": arb.coth,
    "Add": lambda *terms: sum(terms),
    "Mul": lambda *factors: math.prod(factors),
    "Pow": _power,
    "asin": _on_unit_interval(arb.asin),
    "acos": _on_unit_interval(arb.acos),
    "factorial": lambda x: (x + 1).gamma(),
    "factorial2": _double_factorial,
    "binomial": _binomial,
}


def constant_sign(number: Expr) -> int | None:
    """1, 0 or −1, or None if it cannot be told."""
    if number.is_Rational:
        return int(sympy.sign(number))
    for bits in (128, 2048):
        ball = ball_at(number, {}, bits)
        if ball > 0 or ball < 0 or ball.is_zero():
            return int(ball > 0) - int(ball < 0)
    return None


def told_apart(left: arb, right: arb) -> tuple[str, str]:
    """Two values in decimals, with as many digits as it takes to see a difference."""
    for digits in (8, 16, 32, 64):
        shown = _shown(left, digits), _shown(right, digits)
        if shown[0] != shown[1] or left.overlaps(right):
            break
    return shown


def _shown(ball: arb, digits: int) -> str:
    if ball.contains(0) or not ball.is_finite():
        return "0" if ball.is_finite() else "undefined"
    if not abs(abs(ball).log()) < 10**5:  # too long to be written as a fraction
        return str(ball.str(digits, radius=False))
    return re.sub(r"(\.\d*?)0*(?=e|$)", lambda decimals: decimals[1].rstrip("."), decimal(ball, digits).value)
