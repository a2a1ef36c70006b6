"""A statement with one piece changed."""

from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any

from theory.statements.kinds import Part, Statement
from theory.statements.regions import Domain, Region
from theory.terms.term import Operand, Term, Word, term

Piece = Part | Region | Domain | Term


@dataclass(frozen=True)
class Change:
    """Every occurrence of each old piece gives way to its new one, in formulas and in regions alike."""

    pieces: tuple[tuple[Piece, Piece], ...]

    def __and__(self, other: "Change") -> "Change":
        return Change(self.pieces + other.pieces)

    def of(self, statement: Statement) -> Statement:
        for old, new in self.pieces:
            if _swapped(statement, {old: new}) == statement:
                raise ValueError(f"putting {new!r} for {old!r} changes nothing in {statement.text()}")
        return _swapped(statement, dict(self.pieces))


def instead(old: "Piece | Operand | str", new: "Piece | Operand | str") -> Change:
    """A part, a region, a domain, a formula, a number or a word, and what stands in its place."""
    return Change(((_piece(old), _piece(new)),))


def _piece(given: "Piece | Operand | str") -> Piece:
    return given if isinstance(given, Piece) else Word(given) if isinstance(given, str) else term(given)


def _swapped(whole: Any, pieces: dict[Piece, Piece]) -> Any:
    if isinstance(whole, Piece) and whole in pieces:
        return pieces[whole]
    if isinstance(whole, Term):
        return whole.with_args(_swapped(whole.args, pieces))
    if isinstance(whole, tuple):
        return tuple(_swapped(each, pieces) for each in whole)
    if is_dataclass(whole) and not isinstance(whole, type):
        return replace(whole, **{f.name: _swapped(getattr(whole, f.name), pieces) for f in fields(whole)})
    return whole
