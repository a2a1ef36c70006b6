"""A summand multiplied out, with at most one sine or cosine to a term. This only proposes."""

from functools import reduce
from typing import TypeAlias

from theory.checker.work import remembered, spend
from theory.search.forms import expanded, summands
from theory.statements.sampling import x, y
from theory.terms.term import HALF, ONE, ZERO, Term, product, total, whole_literal

# The factors that move with a point, other than waves, and one wave or ONE.
Monomial: TypeAlias = tuple[tuple[Term, ...], Term]
Expansion: TypeAlias = dict[Monomial, Term]

_POINTS = x.names | y.names
_MOST_POWER = 32
# For two waves: the kind of wave in their product, and the signs at the difference and the sum of the angles.
_PRODUCTS = {
    ("cos", "cos"): ("cos", 1, 1),
    ("sin", "sin"): ("cos", 1, -1),
    ("sin", "cos"): ("sin", 1, 1),
    ("cos", "sin"): ("sin", -1, 1),
}


def _wave(kind: str, angle: Term) -> tuple[Term, Term]:
    """A factor and a wave, whose angle has one chosen sign."""
    forward, backward = expanded(angle), expanded(-angle)
    if forward.names.isdisjoint(_POINTS):
        return Term(kind, forward), ONE
    chosen = min(forward, backward, key=lambda a: (sum(s.head == "neg" for s in summands(a)), repr(a)))
    return -ONE if kind == "sin" and chosen != forward else ONE, Term(kind, chosen)


@remembered
def _wave_product(first: Term, second: Term) -> list[tuple[Term, Term]]:
    if ONE in (first, second):
        return [(ONE, second if first == ONE else first)]
    (kind, *signs), (a,), (b,) = _PRODUCTS[first.head, second.head], first.args, second.args
    waves = (_wave(kind, a - b), _wave(kind, a + b))
    return [(product([HALF, sign, size]), wave) for sign, (size, wave) in zip(signs, waves, strict=True)]


def _collected(terms: list[tuple[Monomial, Term]]) -> Expansion:
    sizes: dict[Monomial, list[Term]] = {}
    for monomial, size in terms:
        sizes.setdefault(monomial, []).append(size)
    sums = {monomial: expanded(total(each)) for monomial, each in sizes.items()}
    return {monomial: size for monomial, size in sums.items() if size != ZERO}


def _times(first: Expansion, second: Expansion) -> Expansion:
    spend(100 * len(first) * len(second))
    return _collected(
        [
            ((tuple(sorted(left + right, key=repr)), wave), product([a, b, size]))
            for (left, one), a in first.items()
            for (right, other), b in second.items()
            for size, wave in _wave_product(one, other)
        ]
    )


@remembered
def expansion(value: Term) -> Expansion:
    """Coefficients that do not move with x or y."""
    if value.names.isdisjoint(_POINTS):
        return _collected([(((), ONE), value)])
    if value.head == "add":
        return _collected([term for part in value.args for term in expansion(part).items()])
    if value.head == "neg":
        return _collected([(monomial, -size) for monomial, size in expansion(value.args[0]).items()])
    if value.head == "mul":
        return reduce(_times, map(expansion, value.args))
    if value.head == "pow" and 0 < (power := whole_literal(value.args[1]) or 0) <= _MOST_POWER:
        return reduce(_times, [expansion(value.args[0])] * power)
    if value.head in ("cos", "sin"):
        size, wave = _wave(value.head, value.args[0])
        return _collected([(((), wave), size)])
    return {((value,), ONE): ONE}


def times(*factors: Term) -> Term:
    return ZERO if ZERO in factors else product([factor for factor in factors if factor != ONE])


def linearised(value: Term) -> Term:
    terms = expansion(value).items()
    # A square has a sign that the product of two like factors does not show.
    return total([times(size, *_powers(factors), wave) for (factors, wave), size in terms])


def _powers(factors: tuple[Term, ...]) -> list[Term]:
    return [each if (count := factors.count(each)) == 1 else each**count for each in dict.fromkeys(factors)]
