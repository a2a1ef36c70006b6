"""An identity, an inequality or a chain of them, with the domain of each variable."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import sympy
from sympy import Expr, Symbol

from theory.errors import InputError
from theory.notation.formulas import read_term
from theory.notation.tokens import canonical
from theory.proofs.sympy_terms import to_sympy
from theory.relations.conditions import Condition, Requirement, requirement
from theory.relations.domains import Box, Domain, Point, describe
from theory.relations.points import defined_at, holds_at
from theory.terms.functions import SPELLINGS
from theory.terms.term import subterms

MOST_VARIABLES = 8
MOST_SIDES = 5

_SIGNS = {
    **dict.fromkeys(("<=", "≤", "⩽", r"\le", r"\leq", r"\leqslant"), "≤"),
    **dict.fromkeys((">=", "≥", "⩾", r"\ge", r"\geq", r"\geqslant"), "≥"),
    **{"==": "=", "=": "=", "<": "<", ">": ">", r"\lt": "<", r"\gt": ">"},
}
_SIGN = re.compile(r"([<>=]=?|[≤≥⩽⩾]|\\(?:[lg]t|[lg]e(?:q|qslant)?)(?![a-zA-Z]))")
_LATEX = {"≤": r"\le", "≥": r"\ge"}


@dataclass(frozen=True)
class Relation:
    """``signs`` stand between ``sides``. ``requirements`` say where the sides, as written, have a value."""

    sides: tuple[Expr, ...]
    signs: tuple[str, ...]
    box: Box
    requirements: tuple[Requirement, ...]

    @property
    def is_identity(self) -> bool:
        return set(self.signs) == {"="}

    @property
    def conditions(self) -> list[Condition]:
        """One for each sign."""
        return [
            Condition(
                right - left if sign in "<≤" else left - right,
                "=" if sign == "=" else ">" if sign in "<>" else ">=",
            )
            for (left, right), sign in zip(pairwise(self.sides), self.signs, strict=True)
        ]

    def is_defined_at(self, point: Point) -> bool | None:
        return defined_at(self.requirements, point)

    def failure_at(self, point: Point) -> int | None:
        """Which sign is certainly wrong, at a point of the domain where every side is certainly defined."""
        wrong = (
            place
            for place, condition in enumerate(self.conditions)
            if holds_at(condition, point, exactly=condition.relation == ">") is False
        )
        inside = all(x in point and point[x] in domain for x, domain in self.box.items())
        return next(wrong, None) if inside and self.is_defined_at(point) else None

    def __str__(self) -> str:
        chain = "".join(f" {sign} {side}" for sign, side in zip(self.signs, self.sides[1:], strict=True))
        return f"{self.sides[0]}{chain}" + (f" for {describe(self.box)}" if self.box else "")

    def latex(self) -> str:
        signs = ["", *(_LATEX.get(sign, sign) for sign in self.signs)]
        return " ".join(
            f"{sign} {sympy.latex(side)}" for sign, side in zip(signs, self.sides, strict=True)
        ).strip()


@dataclass(frozen=True)
class Formula:
    expression: Expr
    applications: tuple[tuple[str, tuple[Expr, ...]], ...]


def read_as_written(text: str, names: Mapping[str, Expr]) -> Formula:
    formula, heads = read_term(text, list(names)), {"pow": "power", "inv": "power", "logb": "log"}
    parts = [(x.head, (*(to_sympy(a, names) for a in x.args),)) for x in subterms(formula) if x.args]
    applications = ((heads.get(h, h), (*args, -sympy.S.One) if h == "inv" else args) for h, args in parts)
    return Formula(to_sympy(formula, names), tuple(applications))


def check_variables(names: Mapping[str, object]) -> None:
    if len(names) > MOST_VARIABLES:
        raise InputError(f"there can be at most {MOST_VARIABLES} variables")
    for name in names:
        if not re.fullmatch(r"([A-Za-z][A-Za-z0-9]{0,15}|[Α-Ωα-ω])(_[A-Za-z0-9]{1,16})?", name):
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
    symbols = {name: domain.symbol(name) for name, domain in domains.items()}
    sides = [read_as_written(part.strip(), symbols) for part in parts[::2]]
    applications = dict.fromkeys(application for side in sides for application in side.applications)
    box: dict[Symbol, Domain] = {symbols[name]: domain for name, domain in domains.items()}
    return Relation(
        tuple(side.expression for side in sides),
        tuple(_SIGNS[sign] for sign in parts[1::2]),
        box,
        tuple(needs for needs in map(requirement, applications) if needs != [[]]),
    )
