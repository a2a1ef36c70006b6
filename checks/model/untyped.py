"""TEMPORARY: claims whose text is written apart from what is tested. Delete this with its last user."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from checks.execution.context import Context
from checks.model.claim import Claim, Correction
from checks.model.evidence import Evidence

S = TypeVar("S")

UntypedMethod = Callable[[S, Context], Evidence]


@dataclass(frozen=True, init=False)
class UntypedCorrection(Correction):
    text: str = ""
    latex: str = ""
    statement: Any

    def __init__(self, text: str, latex: str, statement: Any) -> None:
        vars(self).update(text=text, latex=latex, statement=statement)


@dataclass(frozen=True, kw_only=True)
class UntypedClaim(Claim, Generic[S]):
    """Its statement is any object, and goes whole to every method."""

    text: str = ""
    latex: str = ""
    statement: S  # type: ignore[assignment]
    methods: Sequence[Any]
    twins: Any
    cross_checks: Sequence[Any] = ()

    def __post_init__(self) -> None:
        pass

    def parts(self, statement: Any) -> list[Any]:
        return [statement]

    def altered(self, twin: Any) -> list[Any]:
        return [twin]

    def pairs(self, methods: Sequence[Any], parts: Sequence[Any]) -> list[tuple[Any, Any]]:
        return [(method, part) for method in methods for part in parts]
