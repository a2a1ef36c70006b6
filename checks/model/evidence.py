"""What one method found."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from checks.model.figure import Figure
from checks.model.verdict import Verdict


@dataclass(frozen=True)
class PrintedStep:
    reason: str
    text: str
    latex: str
    lemma: str | None = None


@dataclass(frozen=True)
class Evidence:
    """``summary`` is the figure that matters, in a short line; if inconclusive, what would settle it.

    ``details`` and ``counterexample`` hold plain JSON values. A statistical method's details give its
    range, trials, level and the smallest violation that it would have caught. ``remarks`` are further
    lines that the summary of a user's claim prints, such as the region that was tested. ``steps``
    outline a proof, and its ``certificate`` is the whole of it.
    """

    method: str
    verdict: Verdict
    summary: str
    details: Mapping[str, Any] = field(default_factory=dict)
    counterexample: Mapping[str, Any] | None = None
    slack: float | None = None
    steps: Sequence[PrintedStep] = ()
    lemmas: Mapping[str, str] = field(default_factory=dict)
    figures: Sequence[Figure] = ()
    remarks: Sequence[str] = ()
    certificate: Mapping[str, Any] | None = None

    def __post_init__(self) -> None:
        if self.verdict is Verdict.REFUTED and self.counterexample is None:
            raise ValueError(f"{self.method}: a refutation needs a counterexample")


def without_repeats(*groups: Sequence[Evidence]) -> Iterator[list[Evidence]]:
    """The parts of a claim share most of their outlines. Each keeps the lines that are new, and its last."""
    seen: set[str] = set()

    def shortened(evidence: Evidence) -> Evidence:
        steps = [*(step for step in evidence.steps[:-1] if step.text not in seen), *evidence.steps[-1:]]
        seen.update(step.text for step in steps)
        return replace(evidence, steps=steps) if steps else evidence

    return ([shortened(each) for each in group] for group in groups)
