"""Decide a relation between formulas: a point at which it fails, or steps for the checker."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TypeVar

from theory.checker.evident import rational_value, truth_at
from theory.checker.goals import goals
from theory.checker.judgements import Step
from theory.checker.rules.arithmetic import count
from theory.checker.rules.comparisons import gap
from theory.checker.work import TooMuchWork, allowance, spend
from theory.errors import Unproved
from theory.search.counterexamples import descended, special_spots
from theory.search.points import Spot, contains, spots
from theory.search.prover import DEPTH, Prover
from theory.statements.kinds import Relation
from theory.terms.facts import both, defined, opposite
from theory.terms.printing import ascii_text
from theory.terms.term import Term, whole_literal
from theory.terms.values import NoValue, Value, holds_at, value_at
from theory.terms.witnesses import shown, told_apart

T = TypeVar("T")
_EDGES = 300
_FEW_POINTS = 2000  # to list them is quicker than a long search


def at(spot: Spot) -> str:
    return " at " + ", ".join(f"{name} = {ascii_text(value)}" for name, value in spot.items()) if spot else ""


@dataclass(frozen=True)
class Failure:
    """The sign at ``place`` is certainly wrong at a point of the region, where its sides have values."""

    relation: Relation
    place: int
    spot: Spot

    def _value(self, value: Term) -> Value:
        return value_at(value, self.spot, accuracy=256, exactly=rational_value)

    @cached_property
    def sides(self) -> tuple[str, str]:
        return told_apart(*map(self._value, self.relation.sides[self.place : self.place + 2]))

    @property
    def witness(self) -> dict[str, int | str]:
        values = {name: whole_literal(value) for name, value in self.spot.items()}
        point = {
            name: ascii_text(self.spot[name]) if value is None else value for name, value in values.items()
        }
        return {**point, "left side": self.sides[0], "right side": self.sides[1]}

    def __str__(self) -> str:
        left, right = self.relation.sides[self.place : self.place + 2]
        line = f"{self.sides[0]} {self.relation.signs[self.place]} {self.sides[1]} is false{at(self.spot)}"
        difference = shown(self._value(left - right), 3)
        is_hidden = difference != "0" and self.sides[0].rstrip("0.") == self.sides[1].rstrip("0.")
        return line + f": the left side less the right is {difference}" * is_hidden


class RelationSearch:
    """Each stage has its own allowance of work, which ``effort`` multiplies."""

    def __init__(self, relation: Relation, effort: int = 1) -> None:
        self.relation, self._effort = relation, effort
        self._suspects: list[Spot] = []

    def _allowed(self, work: float, attempt: Callable[[], T]) -> T | None:
        with allowance(work * self._effort), suppress(Unproved, TooMuchWork):
            return attempt()
        return None

    @cached_property
    def edges(self) -> list[Spot]:
        found: list[Spot] = []
        self._allowed(2e6, lambda: found.extend(spots(self.relation.region, frozenset(), _EDGES)))
        return found

    def failure_at(self, spot: Spot, *, closely: bool = False) -> Failure | None:
        """Only ``closely`` is much work spent on sides that seem equal."""
        for place, link in enumerate(self.relation.links):
            spend(25 * link.size)
            with suppress(NoValue):
                exactly = rational_value if link.head == "<" else None
                fails = (
                    truth_at(opposite(link), spot)
                    if closely
                    else holds_at(opposite(link), spot, exactly, 128)
                )
                if fails and contains(self.relation.region, spot):
                    return Failure(self.relation, place, spot)
        return None

    def _first_failure(self, candidates: Iterable[Spot], *, closely: bool = False) -> Failure | None:
        failures = (self.failure_at(spot, closely=closely) for spot in candidates)
        return self._allowed(1e6, lambda: next(filter(None, failures), None))

    @cached_property
    def _special(self) -> list[Spot]:
        found: list[Spot] = []
        links, region = self.relation.links if self.edges else [], self.relation.region
        each = (spot for link in links for spot in special_spots(gap(link), region, self.edges[0]))
        self._allowed(7e5, lambda: found.extend(each))
        return found

    def plain_failure(self) -> Failure | None:
        return self._first_failure(self.edges) or self._first_failure(self._special)

    def hidden_failure(self) -> Failure | None:
        """At the bottom of a dip, or in digits far down."""
        region, starts = self.relation.region, [*self.edges, *self._special]
        bottoms = (spot for link in self.relation.links for spot in descended(gap(link), region, starts))
        return self._first_failure(bottoms) or self._first_failure(
            [*self.edges[:6], *self._special, *self.edges[6:]], closely=True
        )

    def suspected_failure(self) -> Failure | None:
        """Where an attempt at a proof broke down."""
        return self._first_failure(
            ({**self.edges[0], **spot} for spot in self._suspects if self.edges), closely=True
        )

    def steps(self, *, quickly: bool) -> Sequence[Step] | None:
        """By algebra alone if that can be, since a proof through a finite range is only certified."""
        domains = [domain for _, domain in self.relation.region.domains]
        is_small = count(self.relation.region) <= _FEW_POINTS
        stages = [(Prover(depth=2), 6e5)] if quickly else [(Prover(depth=DEPTH), 4e6)] * (not is_small)
        if not quickly and any(domain.bounded for domain in domains):
            stages += [(Prover(pieces=20_000 * self._effort, depth=0), 3e6), (Prover(pieces=200), 2e6)]
        for prover, work in stages:
            roots: list[Step] | None = self._allowed(
                work, partial(list, map(prover.prove, goals(self.relation)))
            )
            self._suspects += prover.suspects
            if roots:
                return roots
        return None

    def spot_without_value(self) -> Spot | None:
        has_values = both(*map(defined, self.relation.sides))

        def lacks_one(spot: Spot) -> bool:
            try:
                truth_at(has_values, spot)
            except NoValue:
                return True
            return False

        return self._allowed(1e6, lambda: next(filter(lacks_one, [*self.edges, *self._special]), None))
