"""The least eigenvalue below a cut, and the addition theorem."""

from theory.checker.evident import conditions
from theory.checker.judgements import Judgement, Lemma, known, label, meaning, require
from theory.checker.schemas import Instance, schema
from theory.statements.eigenspaces import BASIS, COEFFICIENT, LEAST
from theory.statements.notions import MULTIPLICITY, SUM
from theory.statements.regions import Region
from theory.terms.facts import at_most, defined, equal, unequal, whole
from theory.terms.term import Term, is_a, substitute

ADDITION = Lemma(
    "Addition theorem", "At every point, the squares of an orthonormal basis of degree k add up to N(d,k)."
)
known(LEAST)


@meaning(BASIS)
@meaning(COEFFICIENT)
def _has_value(region: Region, *indices: Term) -> list[Judgement]:
    """Where there is no such harmonic, it is 0."""
    return conditions(region, *indices)


@schema("a count is a whole number")
def whole_count(region: Region, dim: Term, degree: Term) -> Instance:
    return whole(MULTIPLICITY(dim, degree)), []


@schema("add up the squares of a basis", ADDITION)
def addition_theorem(region: Region, index: Term, dim: Term, degree: Term) -> Instance:
    require(label(index) not in dim.names | degree.names, "the index is both bound and free")
    count = MULTIPLICITY(dim, degree)
    return equal(SUM(index, BASIS(dim, degree, index) ** 2, 1, count), count), []


@schema("take in one more value", shows_values=True)
def least_so_far(region: Region, value: Term, last: Term, case: Term) -> Instance:
    """The value at ``last``, just below the cut, is the "first", is "null", or else is the least so far."""
    require(is_a(value, LEAST), "it is no least value")
    index, summand, cut = value.args
    new, before, follows = (
        substitute(summand, {index.label: last}),
        LEAST(index, summand, last),
        equal(cut, last + 1),
    )
    if case.label == "null":
        return equal(value, before), [follows, equal(new, 0), defined(before)]
    is_least = equal(last, 0) if case.label == "first" else at_most(new, before)
    return equal(value, new), [follows, unequal(new, 0), is_least]
