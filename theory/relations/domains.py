"""The values that a variable takes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import sympy
from sympy import Expr, Symbol, oo

from theory.errors import InputError
from theory.proofs.sympy_terms import read_formula

_KINDS = {"real": 0, "integer": 1, "even": 2, "odd": 2}
_DOMAIN = re.compile(r"(\w+)(?:\s+in\s*([(\[])([^,]+),([^,]+)([)\]]))?", re.IGNORECASE)
_INFINITE = {
    sign + word: oo * (-1 if sign == "-" else 1)
    for sign in ("", "+", "-")
    for word in ("inf", "infinity", "oo", "∞", r"\infty")
}


@dataclass(frozen=True)
class Domain:
    """An interval if ``step`` is 0, and otherwise the integers in it that are ``residue`` modulo ``step``.

    An infinite end is open. A finite end of a set of integers is closed, and is one of them.
    """

    low: Expr
    high: Expr
    open_low: bool
    open_high: bool
    step: int = 0
    residue: int = 0

    @classmethod
    def point(cls, value: Expr) -> "Domain":
        return cls(value, value, False, False)

    @property
    def bounded(self) -> bool:
        return bool(self.low.is_finite and self.high.is_finite)

    @property
    def size(self) -> Expr:
        if self.low == self.high:
            return sympy.S.One
        return (self.high - self.low) / self.step + 1 if self.step else oo

    def __contains__(self, value: Expr) -> bool:
        if self.step and not (value.is_Integer and value % self.step == self.residue):
            return False
        if value in (self.low, self.high):
            return not (self.open_low if value == self.low else self.open_high)
        return bool((value - self.low).is_extended_positive and (self.high - value).is_extended_positive)

    def interior(self) -> "Domain":
        """The open interval, with the real numbers between its integers."""
        return Domain(self.low, self.high, True, True)

    def integers(self, step: int, residue: int) -> "Domain":
        """Those in the interval. There are none if ``low`` comes out above ``high``."""
        low, high = self.low, self.high
        if low.is_finite:
            low = sympy.floor(low) + 1 if self.open_low else sympy.ceiling(low)
            low += (residue - low) % step
        if high.is_finite:
            high = sympy.ceiling(high) - 1 if self.open_high else sympy.floor(high)
            high -= (high - residue) % step
        return Domain(low, high, not low.is_finite, not high.is_finite, step, residue)

    def split(self, at: Expr) -> list["Domain"]:
        """The values below, at and above a point of the interior."""
        sides = [replace(self, high=at, open_high=at in self), replace(self, low=at, open_low=True)]
        below, above = (side.integers(self.step, self.residue) if self.step else side for side in sides)
        return [below, Domain.point(at), above] if at in self else [below, above]

    def symbol(self, name: str) -> Symbol:
        """A symbol that assumes no more than is true here."""
        facts = {
            "real": True,
            "integer": self.step > 0,
            "positive": self.low > 0 or (self.low == 0 and self.open_low),
            "nonnegative": self.low >= 0,
        }
        return Symbol(name, **{fact: True for fact, true in facts.items() if true})

    def __str__(self) -> str:
        kind = ("real", "integer", ("even", "odd")[self.residue % 2])[self.step]
        if self.low == -oo and self.high == oo:
            return kind
        ends = ", ".join(str(end).replace("oo", "inf") for end in (self.low, self.high))
        return f"{kind} in {'[('[self.open_low]}{ends}{'])'[self.open_high]}"


Box = Mapping[Symbol, Domain]
Point = Mapping[Symbol, Expr]


def describe(box: Box) -> str:
    return ", ".join(
        f"{symbol} = {domain.low}" if domain.size == 1 else f"{symbol} {domain}"
        for symbol, domain in box.items()
    )


def read_domain(text: str) -> Domain:
    """As in "real", "real in (0, pi]", "integer in [1, inf)" or "even in [2, 100]"."""
    match = _DOMAIN.fullmatch(text.strip())
    if not match or match[1].lower() not in _KINDS:
        raise InputError(
            f"{text!r} is no domain: write real, integer, even or odd, "
            'alone or with an interval, as in "real in (0, pi]" or "integer in [1, inf)"'
        )
    kind, (opening, first, last, closing) = match[1].lower(), match.groups()[1:]
    low, high = (_end(first), _end(last)) if opening else (-oo, oo)
    open_low, open_high = opening != "[" or not low.is_finite, closing != "]" or not high.is_finite
    domain = Domain(low, high, open_low, open_high)
    if _KINDS[kind]:
        domain = domain.integers(_KINDS[kind], int(kind == "odd"))
    if not ((domain.high - domain.low).is_extended_positive or domain.low == domain.high in domain):
        raise InputError(f"the domain {text!r} is empty")
    return domain


def _end(text: str) -> Expr:
    word = text.strip().replace("−", "-")
    if word.lower() in _INFINITE:
        return _INFINITE[word.lower()]
    end = read_formula(word, {})
    if not end.is_comparable or abs(end) > 10**30:
        raise InputError(f"the end {word} of a domain must be inf or a real number within ±1e30")
    return end
