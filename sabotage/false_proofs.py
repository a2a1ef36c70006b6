"""Ask the provers for false statements and for true ones, with nothing that refutes standing in their way."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from sabotage.in_search import FALSE_RELATIONS, TRUE_RELATIONS


@dataclass(frozen=True)
class Tally:
    """``made`` are false statements that passed, and ``lost`` is how many of the ``true`` ones did not."""

    made: list[str]
    false: int
    lost: int
    true: int


def _statements() -> Iterator[tuple[str, bool, Callable[[], bool]]]:
    """Each with whether it is true, and an attempt to prove it."""
    from checks.execution.context import Context
    from checks.methods.proof import PROOF, checked
    from checks.own.relations import relation_claim
    from checks.run.catalogue import builtin_claims
    from theory.decisions.relations import RelationSearch
    from theory.statements.kinds import Part, Relation, Statement

    def by_search(relation: Statement) -> bool:
        assert isinstance(relation, Relation)
        roots = RelationSearch(relation).steps(quickly=True)
        return roots is not None and checked(relation, roots, "").verdict.passes

    def by_derivation(parts: list[Part]) -> bool:
        return all(PROOF(part, Context("sabotage", 0.0)).verdict.passes for part in parts)

    for relations, is_true in ((FALSE_RELATIONS, False), (TRUE_RELATIONS, True)):
        for text, domain in relations.items():
            yield text, is_true, partial(by_search, relation_claim(text, where={"x": domain}).statement)
    for claim in builtin_claims():
        if PROOF in claim.methods and not callable(claim.twins):
            yield claim.id, True, partial(by_derivation, list(filter(PROOF.takes, claim.parts(claim.upheld))))
            for name, twin in claim.twins.items():
                yield f"{claim.id}: {name}", False, partial(by_derivation, claim.altered(twin))


def tally() -> Tally:
    def passes(attempt: Callable[[], bool]) -> bool:
        try:
            return attempt()
        except Exception:  # a crash proves nothing
            return False

    results = [(name, is_true, passes(attempt)) for name, is_true, attempt in _statements()]
    true = [passed for _, is_true, passed in results if is_true]
    made = [name for name, is_true, passed in results if passed and not is_true]
    return Tally(made, len(results) - len(true), true.count(False), len(true))
