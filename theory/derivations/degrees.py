"""Go through the degrees of a region in cases, until each case has one formula."""

from collections.abc import Callable
from dataclasses import replace

from theory.checker.check import demanded
from theory.checker.evident import is_evident
from theory.checker.judgements import Judgement, Step
from theory.checker.rules.logic import aligned
from theory.errors import Unproved
from theory.search.prover import Prover
from theory.terms.term import Name, Number, Term, whole_literal

_MOST_CASES = 200


class Straddles(Unproved):
    """On this region the degree has no one formula."""

    def __init__(self, degree: Term) -> None:
        super().__init__("the degrees could not be sorted by their formulas")
        self.degree = degree


def by_degrees(
    prover: Prover, goal: Judgement, attempt: Callable[[Judgement], Step], remark: str = "", cases: int = 0
) -> Step:
    """Where the attempt raises Straddles, take the parities apart, and then the lowest value."""
    try:
        step = attempt(goal)
    except Straddles as failure:
        domains = [(Name(name), aligned(goal.region[name])) for name in sorted(failure.degree.names)]
        moving = [(x, domain) for x, domain in domains if domain.step and not domain.is_point]
        if not moving or cases > _MOST_CASES:
            raise
        x, domain = moving[0]
        if domain.step % 2:
            step = Step("residues", (x, Number(2)), goal)
        elif domain.low is not None and whole_literal(domain.low) is not None:
            step = Step("cut", (x, domain.low), goal)
        else:
            raise
        needed = (each for each in demanded(step) if not is_evident(each))
        step = replace(step, premises=tuple(by_degrees(prover, x, attempt, "", cases + 1) for x in needed))
    prover.learn(step := replace(step, remark=remark or step.remark))
    return step
