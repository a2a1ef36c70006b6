"""Replay a proof. Nothing else in the project makes a ``Theorem``."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from theory.checker import rule_books  # noqa: F401  (it fills the registers)
from theory.checker.evident import is_evident
from theory.checker.goals import Counterexample, Provable, goals
from theory.checker.judgements import (
    RULES,
    Argument,
    Judgement,
    Lemma,
    Step,
    in_order,
    require,
    require_ordered,
)
from theory.checker.work import TooMuchWork, allowance, left, spend
from theory.errors import Unproved
from theory.terms.term import Term

MOST_WORK = 15e6
MOST_SIZE = 100_000  # of one term
_MISUSE = (TypeError, ValueError, AttributeError, LookupError, ArithmeticError, RecursionError)


class Rejected(Unproved):
    """A step does not follow, or the steps do not reach the statement."""


@dataclass(frozen=True)
class Theorem:
    """``computed`` says that a step went through a finite range, point by point or in balls."""

    statement: Provable
    roots: tuple[Step, ...]
    lemmas: tuple[Lemma, ...]
    computed: bool

    @property
    def is_finite(self) -> bool:
        """It rests on computing through a bounded region, so it is certified rather than proved."""
        domains = self.statement.region.domains
        return self.computed and all(domain.bounded or domain.listed for _, domain in domains)

    @property
    def verdict(self) -> str:
        if isinstance(self.statement, Counterexample):
            return "refuted"
        return "certified" if self.is_finite else "proved"

    @property
    def assumed(self) -> list[str]:
        return [lemma.name for lemma in self.lemmas if lemma.assumed]


def _weighed(judgement: Judgement) -> Judgement:
    """Terms share their parts, so a short step can ask for a premise that is too long to go through."""
    region = judgement.region
    require(judgement.fact.size <= MOST_SIZE, "a term is past the limit on size")
    spend(judgement.fact.size + sum(fact.size for fact in region.hypotheses) / 4 + len(region.domains) ** 2)
    require_ordered(region)
    return judgement


def demanded(step: Step) -> list[Judgement]:
    """The premises that the step's rule asks for. Raises Unproved if it does not apply."""
    require(step.rule in RULES, f"there is no rule {step.rule!r}")
    spend(50 + sum(each.size for each in step.arguments if isinstance(each, Term)))
    try:
        return list(map(_weighed, RULES[step.rule].demands(_weighed(step.conclusion), *step.arguments)))
    except _MISUSE as error:
        raise Unproved(f"the rule does not take these arguments ({type(error).__name__})") from error


@lru_cache(maxsize=8192)  # proofs share their kernel's steps
def _work_to_follow(
    rule: str, arguments: tuple[Argument, ...], conclusion: Judgement, shown: tuple[Judgement, ...]
) -> float:
    """Raises Unproved unless the conclusion follows. Each step starts afresh, so its cost is its own."""
    with allowance(MOST_WORK):
        needed = demanded(Step(rule, arguments, conclusion))
        spend(len(needed) * len(shown) / 4)
        for each in needed:
            if not any(premise.implies(each) for premise in shown) and not is_evident(each):
                raise Unproved(f"nothing shows that {each}")
        return MOST_WORK - left()


def check_steps(steps: Sequence[Step]) -> None:
    """Each step must follow from earlier ones. Raises Rejected, which names the first that does not."""
    checked: set[Step] = set()
    with allowance(MOST_WORK):
        for number, step in enumerate(steps, 1):
            try:
                require(checked.issuperset(step.premises), "it rests on a later step")
                shown = tuple(premise.conclusion for premise in step.premises)
                spend(_work_to_follow(step.rule, step.arguments, step.conclusion, shown))
            except (Unproved, *_MISUSE) as failure:
                raise Rejected(f"step {number} ({step.rule}) fails: {failure}") from None
            except TooMuchWork:
                raise Rejected(
                    f"step {number} ({step.rule}) takes the proof past the limit on work"
                ) from None
            checked.add(step)


def check(statement: Provable, roots: Sequence[Step], *, steps: Sequence[Step] | None = None) -> Theorem:
    """The roots must conclude all that the statement says, on the whole of its region.

    ``steps`` are those of a certificate, in its order.
    """
    steps = list(in_order(*roots)) if steps is None else steps
    check_steps(steps)
    try:
        needed = goals(statement)
    except (Unproved, *_MISUSE) as failure:
        raise Rejected(f"the statement cannot be proved: {failure}") from None
    for goal in needed:
        if not any(root in steps and root.conclusion.implies(goal) for root in roots):
            raise Rejected(f"step {len(steps)}, the last, does not conclude that {goal}")
    rules = [RULES[step.rule] for step in steps]
    lemmas = tuple(dict.fromkeys(rule.lemma for rule in rules if rule.lemma))
    return Theorem(statement, tuple(roots), lemmas, any(rule.finite for rule in rules))
