"""What a prover hands in. It counts only once the checker has replayed it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from theory.checker.judgements import Step
from theory.errors import Disproved
from theory.statements.kinds import Part
from theory.statements.regions import Region


@dataclass(frozen=True)
class Argued:
    """``roots`` conclude the statement's goals. ``summary`` is the line for the verdict."""

    roots: Sequence[Step]
    summary: str
    details: Mapping[str, Any] = field(default_factory=dict)


class Countered(Disproved):
    """``roots`` conclude the goals of the statement's ``Counterexample`` at the point."""

    def __init__(
        self, message: str, witness: Mapping[str, Any], point: Region, roots: Sequence[Step]
    ) -> None:
        super().__init__(message, witness)
        self.point, self.roots = point, roots


@dataclass(frozen=True)
class Strategy:
    """``argue`` raises Countered or Unproved if it has no proof. It may spend ``work`` on the search."""

    takes: Callable[[Part], bool]
    argue: Callable[[Any], Argued]
    work: float = 20e6
