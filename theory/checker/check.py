"""Replay a proof. Nothing else in the project makes a ``Theorem``."""

from collections.abc import Sequence
from dataclasses import dataclass

from theory.checker.evident import is_evident
from theory.checker.goals import goals
from theory.checker.judgements import RULES, Judgement, Lemma, Step, in_order, require, require_ordered
from theory.checker.rules import arithmetic, calculus, comparisons, logic
from theory.checker.work import TooMuchWork, allowance, spend
from theory.errors import Unproved
from theory.statements.kinds import Part

RULE_BOOKS = (logic, comparisons, calculus, arithmetic)
MOST_WORK = 40e6


class Rejected(Unproved):
    """A step does not follow, or the steps do not reach the statement."""


@dataclass(frozen=True)
class Theorem:
    """``computed`` says that a step went through a finite range, point by point or in balls."""

    statement: Part
    steps: tuple[Step, ...]
    lemmas: tuple[Lemma, ...]
    computed: bool


def demanded(step: Step) -> list[Judgement]:
    """The premises that the step's rule asks for. Raises Unproved if it does not apply."""
    require(step.rule in RULES, f"there is no rule {step.rule!r}")
    spend(50 + step.conclusion.fact.size)
    require_ordered(step.conclusion.region)
    try:
        premises = list(RULES[step.rule].demands(step.conclusion, *step.arguments))
    except (TypeError, ValueError, AttributeError, LookupError, ArithmeticError, RecursionError) as error:
        raise Unproved(f"the rule does not take these arguments ({type(error).__name__})") from error
    for premise in premises:
        require_ordered(premise.region)
    return premises


def _require_shown(needed: Sequence[Judgement], shown: Sequence[Step]) -> None:
    for each in needed:
        if not any(step.conclusion.implies(each) for step in shown) and not is_evident(each):
            raise Unproved(f"nothing shows that {each}")


def check_steps(steps: Sequence[Step], most_work: float = MOST_WORK) -> None:
    """Each step must follow from earlier ones. Raises Rejected, which names the first that does not."""
    checked: set[Step] = set()
    with allowance(most_work):
        for number, step in enumerate(steps, 1):
            try:
                require(checked.issuperset(step.premises), "it rests on a later step")
                _require_shown(demanded(step), step.premises)
            except Unproved as failure:
                raise Rejected(f"step {number} ({step.rule}) fails: {failure}") from None
            except TooMuchWork:
                raise Rejected(
                    f"step {number} ({step.rule}) takes the proof past the limit on work"
                ) from None
            checked.add(step)


def check(statement: Part, roots: Sequence[Step], most_work: float = MOST_WORK) -> Theorem:
    """The roots must conclude all that the statement says, on the whole of its region."""
    steps = tuple(in_order(*roots))
    check_steps(steps, most_work)
    for goal in goals(statement):
        if not any(root.conclusion.implies(goal) for root in roots):
            raise Rejected(f"the last step, {len(steps)}, does not conclude that {goal}")
    rules = [RULES[step.rule] for step in steps]
    lemmas = tuple(dict.fromkeys(rule.lemma for rule in rules if rule.lemma))
    return Theorem(statement, steps, lemmas, any(rule.finite for rule in rules))
