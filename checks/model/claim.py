"""A claim is data: a statement, where it comes from, and how to test it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from checks.execution.context import Context
from checks.model.evidence import Evidence
from checks.model.settings import Budget
from checks.model.verdict import Verdict

S = TypeVar("S")

Method = Callable[[S, Context], Evidence]


@dataclass(frozen=True)
class Correction(Generic[S]):
    """What holds in place of a refuted statement. It goes through the same methods, and must pass."""

    text: str
    latex: str
    statement: S


@dataclass(frozen=True, kw_only=True)
class Claim(Generic[S]):
    """``statement`` is what the methods receive: a formula, a rate, an order. Twins are false variants of it.

    Each of ``methods`` establishes a part of the statement, so the weakest of their verdicts counts.
    ``cross_checks`` are independent witnesses, which can only refute. ``self_checks`` compare our own
    computations with each other, once: if one is refuted, the claim is an error. ``level`` is for training
    experiments, which cannot afford a share of alpha. A user's claim has no ``expected`` verdict.
    """

    id: str
    title: str
    text: str
    latex: str
    source: str
    statement: S
    methods: Sequence[Method[S]]
    twins: Mapping[str, S] | Callable[[S, Context], Mapping[str, S]]
    cross_checks: Sequence[Method[S]] = ()
    self_checks: Sequence[Callable[[Context], Evidence]] = ()
    assumptions: Sequence[str] = ()
    notes: Sequence[str] = ()
    expected: Verdict | None = None
    correction: Correction[S] | None = None
    budget: Budget = Budget.QUICK
    level: float | None = None

    def record(self) -> dict[str, Any]:
        """What the claim says, under the names that it has in JSON."""
        return {
            "id": self.id,
            "title": self.title,
            "statement": self.text,
            "latex": self.latex,
            "source": self.source,
            "assumptions": self.assumptions,
            "notes": self.notes,
            "expected": self.expected,
        }
