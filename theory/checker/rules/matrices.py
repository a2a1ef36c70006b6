"""Equations between matrices. A point of a region also gives each matrix symbol a value."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

from theory.checker.goals import reading
from theory.checker.judgements import Judgement, Lemma, known, require, rule
from theory.checker.schemas import Instance, schema
from theory.checker.work import spend
from theory.statements import matrices as m
from theory.statements.kinds import MatrixEquations
from theory.statements.regions import Region
from theory.terms.facts import at_most, defined, equal, unequal, whole
from theory.terms.term import HALF, ONE, Term, is_a, subterms

INVERSES = Lemma("Inverse matrices", "A square matrix with an inverse on one side has it on both.")
GRADIENT = Lemma("Gradient", "If L(w + h) = L(w) + gᵀh + hᵀQh for every h, then g is the gradient of L at w.")
known(m.MATRIX, m.IDENTITY, m.PLUS, m.MINUS, m.TIMES, m.SCALED, m.TRANSPOSE, m.INVERSE, m.DESCENT)
known(m.SHAPE, m.INVERTIBLE, m.SAME)

Monomial: TypeAlias = tuple[tuple[Term, bool], ...]  # factors, each with whether it is transposed


@reading(MatrixEquations)
def _of_equations(statement: MatrixEquations) -> tuple[list[Term], Region]:
    """Every number is declared, so that none can be read as a matrix."""
    region = statement.region
    names = region.names.union(*(fact.names for fact in statement.equations))
    require(names <= set(region.variables), "a number has no domain")
    return list(statement.equations), region


@dataclass(frozen=True)
class Multiplied:
    """A sum of numbers times monomials. The matrix exists, and is that sum, where the ``premises`` hold."""

    shape: tuple[Term, ...]
    summands: list[tuple[Term, Monomial]]
    premises: list[Term]


def expansion(region: Region, value: Term) -> Multiplied:
    spend(30 + len(region.hypotheses) / 4)
    itself: list[tuple[Term, Monomial]] = [(ONE, ((value, False),))]
    if is_a(value, m.MATRIX):
        shapes = [x.args[1:] for x in region.hypotheses if is_a(x, m.SHAPE) and x.args[0] == value]
        require(shapes and len(shapes[0]) == 2, "a matrix has no size")
        return Multiplied(shapes[0], itself, [])
    if is_a(value, m.IDENTITY):
        (size,) = value.args
        return Multiplied((size, size), [(ONE, ())], [whole(size), at_most(1, size)])
    if is_a(value, m.DESCENT):
        steps, step, jacobian, labels, count = value.args
        x = expansion(region, m.TIMES(m.TRANSPOSE(jacobian), labels))
        require(x.shape[1] == ONE, "the labels are no column")
        numbers = [whole(steps), at_most(0, steps), defined(step), unequal(count, 0)]
        return Multiplied(x.shape, itself, x.premises + numbers)
    if is_a(value, m.SCALED):
        size, inner = value.args
        x = expansion(region, inner)
        spend(5 * len(x.summands))
        return Multiplied(x.shape, [(size * c, word) for c, word in x.summands], [*x.premises, defined(size)])
    require(value.head == "quantity", "a number stands for a matrix")
    x, *others = (expansion(region, part) for part in value.args)
    if is_a(value, m.INVERSE) and not others:
        return Multiplied(x.shape, itself, [m.INVERTIBLE(*value.args)])
    if is_a(value, m.TRANSPOSE) and not others:
        spend(sum(1 + len(word) for _, word in x.summands))
        turned = [(c, tuple((factor, not flag) for factor, flag in word[::-1])) for c, word in x.summands]
        return Multiplied(x.shape[::-1], turned, x.premises)
    (y,) = others
    if is_a(value, m.TIMES):
        require(x.shape[1] == y.shape[0], "the sizes in a product differ")
        length = sum(20 + c.size + len(word) for c, word in x.summands + y.summands)
        spend(length * len(x.summands) * len(y.summands))
        summands = [(a * b, first + second) for a, first in x.summands for b, second in y.summands]
        return Multiplied((x.shape[0], y.shape[1]), summands, x.premises + y.premises)
    require((is_a(value, m.PLUS) or is_a(value, m.MINUS)) and x.shape == y.shape, "it is no matrix")
    added = y.summands if is_a(value, m.PLUS) else [(-c, word) for c, word in y.summands]
    spend(len(x.summands) + 5 * len(added))
    return Multiplied(x.shape, x.summands + added, x.premises + y.premises)


def collected(found: Multiplied) -> dict[Monomial, Term]:
    sizes: dict[Monomial, list[Term]] = {}
    for size, word in found.summands:
        sizes.setdefault(word, []).append(size)
    return {word: Term("add", *each) for word, each in sizes.items()}


def difference(fact: Term) -> Term:
    require(is_a(fact, m.SAME), "it is no equation of matrices")
    return m.MINUS(*fact.args)


@rule("by matrix algebra")
def matrix_algebra(goal: Judgement, *triples: Term) -> Iterator[Judgement]:
    """``triples`` are X, an equation L = R, and Y. The goal's difference is the sum of the X (L − R) Y."""
    rest = difference(goal.fact)
    for before, fact, after in zip(triples[::3], triples[1::3], triples[2::3], strict=True):
        rest = m.MINUS(rest, m.times(before, difference(fact), after))
    found = expansion(goal.region, rest)
    vanish = [equal(size, 0) for size in collected(found).values()]
    return map(goal.but, dict.fromkeys([*triples[1::3], *found.premises, *vanish]))


@schema("transpose both sides")
def transposed(region: Region, fact: Term) -> Instance:
    return m.SAME(*map(m.TRANSPOSE, difference(fact).args)), [fact]


@schema("a matrix and its inverse cancel", INVERSES)
def cancelling(region: Region, matrix: Term, side: Term) -> Instance:
    """The inverse stands on the "left" or on the right."""
    factors = (m.INVERSE(matrix), matrix)[:: 1 if side.label == "left" else -1]
    return m.SAME(m.TIMES(*factors), m.IDENTITY(expansion(region, matrix).shape[0])), [m.INVERTIBLE(matrix)]


@schema("it has an inverse on one side", INVERSES)
def invertible(region: Region, matrix: Term, other: Term) -> Instance:
    rows, columns = expansion(region, matrix).shape
    require(rows == columns, "it is not square")
    return m.INVERTIBLE(matrix), [m.SAME(m.TIMES(matrix, other), m.IDENTITY(rows))]


@schema("descent starts at 0")
def descent_start(region: Region, weights: Term) -> Instance:
    require(is_a(weights, m.DESCENT), "it is no descent")
    exists = expansion(region, weights).premises
    return m.SAME(weights, m.SCALED(0, weights)), [*exists, equal(weights.args[0], 0)]


def taylor(region: Region, weights: Term, gradient: Term, bend: Term) -> Judgement:
    """What makes it the loss's gradient at the weights."""
    (_, _, jacobian, labels, count), h = weights.args, m.MATRIX("h")
    given = (weights, gradient, bend, *region.conditions())
    require(all(h not in subterms(each) for each in given), "the direction h is not arbitrary")
    residuals = (m.MINUS(labels, m.TIMES(jacobian, at)) for at in (m.PLUS(weights, h), weights))
    rise = m.MINUS(*(m.over(m.TIMES(m.TRANSPOSE(r), r), 2 * count) for r in residuals))
    slope = m.SCALED(HALF, m.PLUS(m.TIMES(m.TRANSPOSE(gradient), h), m.TIMES(m.TRANSPOSE(h), gradient)))
    fact = m.SAME(rise, m.PLUS(slope, m.times(m.TRANSPOSE(h), bend, h)))
    return Judgement(fact, region.given(m.SHAPE(h, *expansion(region, weights).shape)))


@schema("a step goes down the gradient", GRADIENT)
def descent_step(region: Region, weights: Term, gradient: Term, bend: Term) -> Instance:
    require(is_a(weights, m.DESCENT), "it is no descent")
    steps, step, *model = weights.args
    stepped = m.MINUS(weights, m.SCALED(step, gradient))
    exist, is_gradient = expansion(region, stepped).premises, taylor(region, weights, gradient, bend)
    return m.SAME(m.DESCENT(steps + 1, step, *model), stepped), [*exist, is_gradient]
