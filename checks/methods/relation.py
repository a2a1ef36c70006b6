"""Test an identity or an inequality: look for a counterexample, and failing that for a proof."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product
from typing import TypeVar

import sympy
from sympy import Expr, Rational
from sympy.polys.polyerrors import BasePolynomialError

from checks.execution.context import Context
from checks.execution.smallest import smallest
from checks.methods.untyped_proof import Proof, symbolic
from checks.model.evidence import Evidence
from checks.model.verdict import Verdict
from theory.errors import OutOfTime
from theory.proofs.derivation import Derivation, Step
from theory.relations.domains import Domain, Point, describe
from theory.relations.points import count, edge_points, turning_points
from theory.relations.prover import MOST_LISTED, Prover
from theory.relations.statements import Relation
from theory.relations.values import ball_at, told_apart
from theory.worker import in_worker, is_worker

T = TypeVar("T")

_EDGES = 300
_DEPTH = 6


@symbolic
def relation_holds(relation: Relation, context: Context) -> Evidence:
    """Proved on the whole domain, certified on a bounded one by arithmetic, or refuted at a checked point."""
    seconds = context.pick(quick=30, full=120)

    def attempt(work: Callable[[], T]) -> T | None:
        # SymPy gives up in many ways. None of them says anything about the statement.
        with (
            suppress(
                ArithmeticError,
                BasePolynomialError,
                NotImplementedError,
                RecursionError,
                TypeError,
                ValueError,
            ),
            suppress(OutOfTime),
        ):
            return in_worker(work, seconds=seconds) if is_worker() else work()
        return None

    edges = list(edge_points(relation.box, _EDGES))
    # Even a statement that will be proved is evaluated first, since SymPy's rewriting can be wrong.
    if refutation := attempt(lambda: _refutation(relation, edges)):
        return refutation
    checker = Prover(pieces=2000)
    defined = attempt(lambda: checker.meets(relation.requirements, relation.box, _DEPTH))
    suspects: list[Point] = []
    if defined:
        deepest = 2 if count(relation.box) <= MOST_LISTED else _DEPTH  # listing the points is quicker
        algebra = list(product([Prover()], range(deepest + 1)))
        arithmetic = [
            (Prover(pieces=context.pick(quick=20_000, full=200_000)), 0),
            (Prover(pieces=200), _DEPTH),
        ]
        for provers in (algebra, arithmetic):
            if prover := attempt(partial(_first_to_prove, relation, provers)):
                return _proof(relation, checker.steps + prover.steps, bool(prover.pieces), context)
        suspects = [{**edges[0], **point} for prover, _ in arithmetic for point in prover.suspects]
    suspects += (
        attempt(lambda: [p for c in relation.conditions for p in turning_points(c.value, relation.box)]) or []
    )
    refutation = attempt(
        lambda: _refutation(relation, suspects) or _refutation(relation, _search(relation, context))
    )
    if refutation:
        return refutation
    pole = None if defined else attempt(lambda: _undefined_point(relation, edges))
    return Evidence("relation", Verdict.INCONCLUSIVE, _advice(relation, bool(defined), pole))


def relation_twins(relation: Relation, context: Context) -> dict[str, Relation]:
    """The first side, moved just far enough to be certainly wrong at one point."""
    gap = relation.conditions[0].value
    points = [point for point in edge_points(relation.box, 16) if relation.is_defined_at(point)]
    sizes = [abs(ball_at(gap, point)).upper() for point in points]
    sizes = [size for size in sizes if size < 10**1000]
    if not sizes:
        return {}
    smallest = min(sizes)
    shift = Rational(10) ** (-6 if smallest < 1e-7 else math.ceil(float((2 * smallest).log()) / math.log(10)))
    side = -1 if relation.signs[0] in ">≥" else 1
    name = f"left side {'raised' if side > 0 else 'lowered'} by {sympy.Float(shift, 2):.0e}"
    return {name: replace(relation, sides=(relation.sides[0] + side * shift, *relation.sides[1:]))}


def _first_to_prove(relation: Relation, provers: Iterable[tuple[Prover, int]]) -> Prover | None:
    for prover, depth in provers:
        prover.steps.clear()
        if all(prover.shows(condition, relation.box, depth) for condition in relation.conditions):
            return prover
    return None


def _proof(relation: Relation, steps: list[Step], by_arithmetic: bool, context: Context) -> Evidence:
    def derive(derivation: Derivation, relation: Relation) -> str:
        compare = {"=": sympy.Eq, "<": sympy.Lt, "≤": sympy.Le, ">": sympy.Gt, "≥": sympy.Ge}
        derivation.steps += dict.fromkeys(steps)
        for sign, left, right in zip(relation.signs, relation.sides, relation.sides[1:], strict=False):
            derivation.steps.append(
                Step("by the difference of the sides", compare[sign](left, right, evaluate=False))
            )
        return f"for {describe(relation.box)}" if relation.box else "by exact or ball arithmetic"

    finite = by_arithmetic and all(domain.bounded for domain in relation.box.values())
    return Proof(derive, Verdict.CERTIFIED if finite else Verdict.PROVED)(relation, context)


def _refutation(relation: Relation, points: Iterable[Point]) -> Evidence | None:
    for point in points:
        place = relation.failure_at(point)
        if place is not None:
            left, right = told_apart(
                *(ball_at(side, point, 2048) for side in relation.sides[place : place + 2])
            )
            witness = {str(x): int(point[x]) if point[x].is_Integer else str(point[x]) for x in relation.box}
            summary = f"{left} {relation.signs[place]} {right} is false{_at(relation, point)}"
            return Evidence(
                "relation",
                Verdict.REFUTED,
                summary,
                counterexample={**witness, "left side": left, "right side": right},
            )
    return None


def _at(relation: Relation, point: Point) -> str:
    return " at " + ", ".join(f"{x} = {point[x]}" for x in relation.box) if relation.box else ""


def _undefined_point(relation: Relation, points: Iterable[Point]) -> str | None:
    return next((_at(relation, point) for point in points if relation.is_defined_at(point) is False), None)


def _advice(relation: Relation, defined: bool, pole: str | None) -> str:
    if pole is not None:
        return f"a side has no real value{pole}; leave that out of the domain"
    if not defined:
        return "no counterexample, but a side may be undefined somewhere; narrow the domain"
    if unbounded := [str(x) for x, domain in relation.box.items() if not domain.bounded]:
        return f"no counterexample and no proof; a finite range of {', '.join(unbounded)} may be certified"
    return "no counterexample and no proof; narrow the domain, or leave out where the sides touch"


def _search(relation: Relation, context: Context) -> list[Point]:
    """Hypothesis climbs towards a violation and shrinks it. Only booleans are drawn, so that it replays."""
    from hypothesis import strategies as st
    from hypothesis import target

    def violated(point: Point) -> bool:
        gaps = [float(ball_at(condition.value, point).mid()) for condition in relation.conditions]
        target(-min((gap for gap in gaps if math.isfinite(gap)), default=1e300))
        return relation.failure_at(point) is not None

    bits = st.tuples(*[st.booleans()] * 21)
    axes = {x: bits.map(partial(_placed, domain)) for x, domain in relation.box.items()}
    tries = context.pick(quick=300, full=5000)
    found = smallest(st.fixed_dictionaries(axes), violated, tries=tries, seed=context.settings.seed)
    return [] if found is None else [found]


def _placed(domain: Domain, bits: tuple[bool, ...]) -> Expr:
    """A value of the domain: the bits give a side, an order of magnitude, and a fraction."""
    side, order, digits = (
        int("".join("01"[bit] for bit in part), 2) for part in (bits[:1], bits[1:7], bits[7:])
    )
    fraction, scale = Rational(2 * digits + 1, 2**15), Rational(2) ** (order // 2 * (-1) ** order)
    ends = [(end, towards) for end, towards in ((domain.low, 1), (domain.high, -1)) if end.is_finite]
    ends = ends or [(sympy.Integer(domain.residue), towards) for towards in (1, -1)]
    start, towards = ends[side % len(ends)]
    if domain.bounded:
        distance = (domain.high - domain.low) * fraction * min(scale, 1)
    else:
        distance = fraction * (max(scale, 1 / scale) if domain.step else scale)
    return start + towards * (distance // domain.step * domain.step if domain.step else distance)
