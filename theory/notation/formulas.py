"""Read a formula as people type it: Python, plain mathematics, Unicode or LaTeX. Nothing is executed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import sympy
from sympy import Expr

from theory.errors import InputError
from theory.notation.reading import Application, Reader
from theory.notation.tokens import DEEPEST, canonical, check_depth, normalised, parse

LONGEST = 2000

_RELATION = re.compile(r"[=<>]+|[≤≥≲≈]|\\(?:[lg]eq?(?:slant)?|lesssim|approx|sim)(?![a-zA-Z])")
_CONSTANTS = {"pi": sympy.pi, "e": sympy.E}


@dataclass(frozen=True)
class Formula:
    """``applications`` are its powers and functions as written. They say where it is defined."""

    expression: Expr
    applications: tuple[Application, ...]


def read_formula(text: str, names: Mapping[str, Expr]) -> Expr:
    """The exact expression that ``text`` denotes, given what each name stands for.

    ``pi`` and ``e`` are known too. Raises InputError if the text is malformed, ambiguous or too large.
    """
    return read_as_written(text, names).expression


def read_as_written(text: str, names: Mapping[str, Expr]) -> Formula:
    if not isinstance(text, str):
        raise InputError(f"a formula is given as text, such as {str(text)[:60]!r}")
    try:
        return _read(text, {**names, **{name: _CONSTANTS[name] for name in _CONSTANTS if name not in names}})
    except InputError as error:
        cause = str(error)
    except RecursionError:
        cause = "it is nested too deeply"
    except (ArithmeticError, TypeError, ValueError):  # SymPy's answers to the like of max(asin(2), 1)
        cause = "a part of it has no real value"
    shown = "".join(c if c.isprintable() else " " for c in (text if len(text) <= 60 else text[:57] + "…"))
    raise InputError(f"cannot read the formula '{shown}': {' '.join(cause.split())}")


def _read(text: str, names: Mapping[str, Expr]) -> Formula:
    if len(text) > LONGEST:
        raise InputError(f"it is longer than {LONGEST:,} characters")
    if not text.strip():
        raise InputError("it is empty")
    if relation := _RELATION.search(text):
        raise InputError(f"give the formula alone, without {relation[0]} and its other side")
    check_depth(text)
    is_latex = any(character in text for character in "\\{$")
    text = normalised(text)
    if is_latex:
        from theory.notation.latex import to_plain

        text = to_plain(text)
    reader = Reader(text, {canonical(name): sympy.sympify(names[name], strict=True) for name in names})
    expression = reader.sum(parse(text, names))
    if _depth(expression) > DEEPEST:
        raise InputError("it is nested too deeply")
    return Formula(expression, tuple(reader.applications))


def _depth(expression: sympy.Basic) -> int:
    return 1 + max(map(_depth, expression.args), default=0)
