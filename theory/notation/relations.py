"""Read a relation, and the domains of its variables."""

import re
from collections.abc import Collection, Mapping

from flint import arb, fmpq

from theory.errors import InputError
from theory.notation.formulas import read_term
from theory.notation.tokens import canonical
from theory.statements.kinds import Relation
from theory.statements.regions import Domain, Region
from theory.terms.facts import at_most, below
from theory.terms.functions import SPELLINGS
from theory.terms.term import Number, Term
from theory.terms.values import Exactly, ball_at, holds_at, value_at

MOST_VARIABLES = 8
MOST_SIDES = 5
_STEPS = {"real": 0, "integer": 1, "even": 2, "odd": 2}
_DOMAIN = re.compile(r"(\w+)(?:\s+in\s*([(\[])([^,]+),([^,]+)([)\]]))?", re.IGNORECASE)
_INFINITE = re.compile(r"([-+]?)(?:inf|infinity|oo|∞|\\infty)", re.IGNORECASE)
_SIGNS = {
    **dict.fromkeys(("<=", "≤", "⩽", r"\le", r"\leq", r"\leqslant"), "≤"),
    **dict.fromkeys((">=", "≥", "⩾", r"\ge", r"\geq", r"\geqslant"), "≥"),
    **{"==": "=", "=": "=", "<": "<", ">": ">", r"\lt": "<", r"\gt": ">"},
}
_SIGN = re.compile(r"([<>=]=?|[≤≥⩽⩾]|\\(?:[lg]t|[lg]e(?:q|qslant)?)(?![a-zA-Z]))")


def read_domain(text: str, exactly: Exactly | None = None) -> Domain:
    """As in "real", "real in (0, pi]", "integer in [1, inf)" or "even in [2, 100]".

    The ends of whole numbers become the first and the last of them. ``exactly`` helps with log2(8).
    """
    match = _DOMAIN.fullmatch(text.strip())
    if not match or match[1].lower() not in _STEPS:
        raise InputError(
            f"{text!r} is no domain: write real, integer, even or odd, "
            'alone or with an interval, as in "real in (0, pi]" or "integer in [1, inf)"'
        )
    kind, (opening, first, last, closing) = match[1].lower(), match.groups()[1:]
    empty = InputError(f"the domain {text!r} is empty")
    low, high = (_end(first, "-", empty), _end(last, "+", empty)) if opening else (None, None)
    step, residue = _STEPS[kind], int(kind == "odd")
    open_low, open_high = low is not None and opening == "(", high is not None and closing == ")"
    if step:
        low = None if low is None else _whole_end(low, 1, open_low, step, residue, exactly)
        high = None if high is None else _whole_end(high, -1, open_high, step, residue, exactly)
        open_low = open_high = False
    if low is not None and high is not None:
        has_points = holds_at((below if open_low or open_high else at_most)(low, high), {}, exactly)
        if not has_points:
            raise empty if has_points is False else InputError(f"cannot tell whether {text!r} is empty")
    return Domain(low, high, open_low, open_high, step, residue)


def _end(text: str, outwards: str, empty: InputError) -> Term | None:
    word = text.strip().replace("−", "-")
    if infinite := _INFINITE.fullmatch(word):
        if (infinite[1] or "+") != outwards:
            raise empty
        return None
    end = read_term(word, ())
    if not abs(ball_at(end)) <= arb(10**30) * 1.001:
        raise InputError(f"the end {word} of a domain must be inf or a real number within ±1e30")
    return end


def _whole_end(
    end: Term, inwards: int, is_open: bool, step: int, residue: int, exactly: Exactly | None
) -> Term:
    rounded = value_at(Term("floor" if (inwards > 0) == is_open else "ceil", end), exactly=exactly)
    if not isinstance(rounded, fmpq):
        raise InputError(
            "an end is too close to a whole number to tell on which side it lies: write that number"
        )
    at = int(rounded) + inwards * is_open
    return Number(at + inwards * (inwards * (residue - at) % step))


def check_variables(names: Collection[str]) -> None:
    if len(names) > MOST_VARIABLES:
        raise InputError(f"there can be at most {MOST_VARIABLES} variables")
    for name in names:
        if not re.fullmatch(r"([A-Za-z][A-Za-z0-9]{0,15}|[Α-Ωα-ωℓ])(_[A-Za-z0-9]{1,16})?", name):
            raise InputError(f"{name!r} cannot name a variable: use the like of x, eps, θ or x_1")
        if canonical(name) == "pi" or (name in SPELLINGS and name != "gamma"):
            raise InputError(f"{name} is already a constant or a function")
    if len(set(map(canonical, names))) < len(names):
        raise InputError("two of the names are spellings of one letter")


def read_relation(text: str, domains: Mapping[str, Domain]) -> Relation:
    check_variables(domains)
    if "!=" in text:
        raise InputError(
            "!= is ambiguous: only =, <, <=, > and >= compare, and a factorial needs a space before ="
        )
    parts = _SIGN.split(re.sub(r"^\s*(\$+|\\[\[(])|(\$+|\\[\])])[\s.,]*$", "", text))
    if not 1 < len(parts) < 2 * MOST_SIDES:
        raise InputError(f"a statement is 2 to {MOST_SIDES} formulas with =, <, <=, > or >= between them")
    sides = tuple(read_term(part.strip(), list(domains)) for part in parts[::2])
    return Relation(sides, tuple(_SIGNS[sign] for sign in parts[1::2]), Region(tuple(domains.items())))
