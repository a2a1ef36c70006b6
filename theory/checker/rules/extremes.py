"""Chains of inequalities, minima and maxima, which the algebra would have to take case by case."""

from theory.checker.evident import conditions
from theory.checker.judgements import Judgement, require, rule
from theory.checker.schemas import Instance, schema
from theory.statements.regions import Region
from theory.terms.facts import at_most, equal
from theory.terms.term import ONE, Term, total, whole_literal


def _sides(goal: Judgement) -> tuple[Term, ...]:
    require(goal.fact.head == "≤", "it is no upper bound")
    return goal.fact.args


@rule("through a bound in between")
def through_bound(goal: Judgement, middle: Term) -> list[Judgement]:
    left, right = _sides(goal)
    return [goal.but(at_most(left, middle)), goal.but(at_most(middle, right))]


@rule("it is below each of them")
def below_least(goal: Judgement) -> list[Judgement]:
    left, right = _sides(goal)
    require(right.head == "min" and right.args, "it is no minimum")
    return [goal.but(at_most(left, part)) for part in right.args]


@rule("it is below one of them")
def below_greatest(goal: Judgement, part: Term) -> list[Judgement]:
    left, right = _sides(goal)
    require(right.head == "max" and part in right.args, "it is no part of a maximum")
    return [goal.but(at_most(left, part)), *conditions(goal.region, right)]


@schema("a minimum is at most any weighted mean")
def least_below_mean(region: Region, least: Term, *weights: Term) -> Instance:
    require(least.head == "min", "it is no minimum")
    mean = total([weight * part for weight, part in zip(weights, least.args, strict=True)])
    return at_most(least, mean), [equal(total(weights), 1), *(at_most(0, weight) for weight in weights)]


@rule("a number in [0, 1] is at least each of its powers")
def capped_power(goal: Judgement, power: Term) -> list[Judgement]:
    """min(1, a) ≤ b if a is at most a power of b. The power 0 says that b ≥ 1."""
    left, right = _sides(goal)
    times = whole_literal(power)
    require(left.head == "min" and len(left.args) == 2 and left.args[0] == ONE, "it is not capped at 1")
    require(times is not None and times >= 0, "the power must be whole")
    if not times:
        return [goal.but(at_most(1, right)), *conditions(goal.region, left)]
    if times == 1:
        return [goal.but(at_most(left.args[1], right))]
    return [goal.but(at_most(left.args[1], right**power)), goal.but(at_most(0, right))]
