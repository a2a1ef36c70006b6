"""What each power and function asks of its arguments, to have a real value."""

from dataclasses import dataclass
from typing import Literal

import sympy
from sympy import Expr, S, Symbol

Application = tuple[str, tuple[Expr, ...]]

Test = Literal["=", ">", ">=", "!=", "integer", "regular"]

_SMOOTH = {
    *("Add", "Mul", "Pow", "exp", "log", "sin", "cos", "tan", "cot", "sec", "csc", "asin", "acos", "atan"),
    *("sinh", "cosh", "tanh", "asinh", "acosh", "atanh", "erf", "erfc", "Symbol", "Dummy"),
}


@dataclass(frozen=True)
class Condition:
    """``value`` stands in this relation to 0, or is an integer, or is no pole of Γ."""

    value: Expr
    relation: Test


# All of the conditions in any one of the alternatives.
Requirement = list[list[Condition]]


def requirement(application: Application, *, smooth: bool = False) -> Requirement:
    """With ``smooth``, the arguments also keep off the edge of the function's domain."""
    name, arguments = application
    x, y = arguments[0], arguments[-1]
    edge: Test = ">" if smooth else ">="
    if name in ("sqrt", "root", "power"):
        return _of_power(x, {"sqrt": S.Half, "root": 1 / y, "power": y}[name], smooth)
    if name in ("log", "log2", "log10"):
        base = [Condition(y, ">"), Condition(y - 1, "!=")] if len(arguments) == 2 else []
        return [[Condition(x, ">"), *base]]
    if name in ("tan", "sec", "cot", "csc"):
        return [[Condition((sympy.cos if name in ("tan", "sec") else sympy.sin)(x), "!=")]]
    if name in ("asin", "acos", "atanh"):
        return [[Condition(1 + side * x, ">" if name == "atanh" else edge) for side in (1, -1)]]
    if name == "acosh":
        return [[Condition(x - 1, edge)]]
    if name in ("gamma", "factorial"):
        return [[Condition(x + int(name == "factorial"), "regular")]]
    if name == "factorial2":
        return [[Condition(x, "integer"), Condition(x / 2 + 1, "regular")]]
    if name == "binomial":  # conventions differ when the top is a negative integer
        return [[]] if y.is_Integer and y >= 0 else [[Condition(x + 1, "regular")]]
    if name == "besseli":
        return [[Condition(x, "integer")], [Condition(y, ">")], [Condition(y, ">="), Condition(x, ">=")]]
    return [[]]


def _of_power(base: Expr, exponent: Expr, smooth: bool) -> Requirement:
    if exponent.is_Integer:
        return [[Condition(base, "!=")] if exponent < 0 else []]
    whole = Condition(exponent, "integer")
    inside = [[Condition(base, ">")], [whole, Condition(base, "!=")]]
    at_zero = [[Condition(base, ">="), Condition(exponent, ">")], [whole, Condition(exponent, ">=")]]
    return inside if smooth else inside + at_zero


def requirements_in(expression: Expr, variable: Symbol, *, smooth: bool) -> list[Requirement] | None:
    """What makes the expression continuous, or smooth, in a variable. Inner parts come first.

    None if it has a kink or a jump, or a function whose derivative could not be enclosed.
    """
    parts = [part for part in sympy.postorder_traversal(expression) if part.has(variable)]
    if any(type(part).__name__ not in _SMOOTH for part in parts):
        return None
    return [
        requirement(("power" if part.is_Pow else type(part).__name__, part.args), smooth=smooth)
        for part in parts
        if part.is_Pow or part.is_Function
    ]
