"""Test an identity or an inequality: look for a counterexample, and failing that for a proof."""

import math
from dataclasses import replace
from functools import partial

from checks.execution.context import Context
from checks.execution.smallest import smallest
from checks.methods.proof import checked
from checks.model.evidence import Evidence
from checks.model.verdict import Verdict
from theory.checker.rules.comparisons import gap
from theory.decisions.relations import Failure, RelationSearch, at
from theory.search.counterexamples import placed
from theory.search.points import Spot, rough_value
from theory.statements.kinds import Part, Relation
from theory.terms.term import Number

_OPPOSITES = {"=": "<", "<": "≥", "≤": ">", ">": "≤", "≥": "<"}


class _RelationHolds:
    """Proved on the whole region, certified on a bounded one by arithmetic, or refuted at a checked point."""

    symbolic = True

    def takes(self, part: Part) -> bool:
        return isinstance(part, Relation)

    def __call__(self, relation: Relation, context: Context, /) -> Evidence:
        search, place = RelationSearch(relation, context.pick(quick=1, full=4)), relation.region.text()
        summary = f"for {place}" if place else "by exact or ball arithmetic"
        # Even what will be proved is evaluated first, as a witness that owes nothing to the checker's rules.
        failure = search.plain_failure()
        if failure is None and (roots := search.steps(quickly=True)):
            return checked(relation, roots, summary)
        failure = failure or search.hidden_failure()
        if failure is None and (spot := search.spot_without_value()) is not None:
            advice = f"a side has no real value{at(spot)}; leave that out of the domain"
            return Evidence("relation", Verdict.INCONCLUSIVE, advice)
        if failure is None and (roots := search.steps(quickly=False)):
            return checked(relation, roots, summary)
        failure = failure or search.suspected_failure() or _drawn(search, context)
        if failure is not None:
            return Evidence("relation", Verdict.REFUTED, str(failure), counterexample=failure.witness)
        unbounded = ", ".join(name for name, domain in relation.region.domains if not domain.bounded)
        advice = (
            "narrow the domain, or leave out where the sides touch" if place else "the sides are too close"
        )
        advice = f"a finite range of {unbounded} may be certified" if unbounded else advice
        return Evidence("relation", Verdict.INCONCLUSIVE, f"no counterexample and no proof; {advice}")


RELATION_HOLDS = _RelationHolds()


def relation_twins(relation: Relation, context: Context) -> dict[str, Relation]:
    """The first side, moved just far enough to be certainly wrong at one point."""
    balls = [
        abs(rough_value(gap(relation.links[0]), spot, 1024)) for spot in RelationSearch(relation).edges[:16]
    ]
    sizes = [ball.upper() for ball in balls if ball < 10**1000]
    if not sizes:
        return {
            "the opposite sign": replace(relation, signs=(_OPPOSITES[relation.signs[0]], *relation.signs[1:]))
        }
    least = min(sizes)
    shift = Number(f"1e{-6 if least < 1e-7 else math.ceil(float((2 * least).log()) / math.log(10))}")
    first, lowered = relation.sides[0], relation.signs[0] in ">≥"
    twin = replace(relation, sides=(first - shift if lowered else first + shift, *relation.sides[1:]))
    return {f"left side {'lowered' if lowered else 'raised'} by {shift.spelling}": twin}


def _drawn(search: RelationSearch, context: Context) -> Failure | None:
    """Hypothesis climbs towards a violation and shrinks it. Only booleans are drawn, so that it replays."""
    from hypothesis import strategies as st
    from hypothesis import target

    def violated(spot: Spot) -> bool:
        gaps = [float(rough_value(gap(link), spot).mid()) for link in search.relation.links]
        target(-min((each for each in gaps if math.isfinite(each)), default=1e300))
        return search.failure_at(spot) is not None

    bits = st.tuples(*[st.booleans()] * 21)
    axes = {name: bits.map(partial(placed, domain)) for name, domain in search.relation.region.domains}
    tries = context.pick(quick=300, full=5000)
    spot = smallest(st.fixed_dictionaries(axes), violated, tries=tries, seed=context.settings.seed)
    return None if spot is None else search.failure_at({name: spot[name] for name in axes})
