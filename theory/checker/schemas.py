"""A lemma as a schema: the checker demands its premises, and builds its conclusion itself."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

from theory.checker.evident import SIMPLE, conditions
from theory.checker.judgements import F, Judgement, Lemma, Rule, add_rule, require
from theory.statements.regions import Region
from theory.terms.term import Term

Instance: TypeAlias = tuple[Term, Iterable[Term | Judgement]]


def schema(says: str, lemma: Lemma | None = None, *, shows_values: bool = False) -> Callable[[F], F]:
    """For ``build(region, *arguments)``, which gives the conclusion and the premises.

    A premise that is a bare fact is asked for on the same region. So is all that it takes for the sides
    of the conclusion to have values, unless the lemma itself ``shows_values``, as when a series converges.
    """

    def register(build: F) -> F:
        def demands(goal: Judgement, *arguments: Term | Region) -> list[Judgement]:
            conclusion, premises = build(goal.region, *arguments)
            require(conclusion == goal.fact, "the lemma has another conclusion")
            asked = [each if isinstance(each, Judgement) else goal.but(each) for each in premises]
            needs_values = conclusion.head in SIMPLE and not shows_values
            return asked + (conditions(goal.region, *conclusion.args) if needs_values else [])

        add_rule(build.__name__, Rule(says, demands, lemma, lambda *given: build(*given)[0]))
        return build

    return register
