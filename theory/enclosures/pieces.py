"""Cut [0, π] at a formula's kinks and jumps, so that each piece is a formula without any."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import count
from typing import TypeAlias

import sympy
from flint import acb, arb, ctx, fmpq
from sympy import Expr, sign

from theory.arithmetic.balls import COMPLEX, in_balls
from theory.enclosures.work import TooCostly
from theory.errors import InputError
from theory.symbols import theta

KINKS = (sympy.Abs, sympy.Max, sympy.Min, sign, sympy.floor, sympy.ceiling)

_MOST_TRIALS = 200_000
_MOST_SLIVERS = 200  # in a row

_State: TypeAlias = tuple[fmpq, fmpq, tuple[int, ...] | None]


@dataclass(frozen=True)
class Piece:
    """θ runs from π·left to π·right. ``formula`` is None on a sliver, in which a kink may lie."""

    left: fmpq
    right: fmpq
    formula: Expr | None


def angle(share: fmpq) -> arb:
    return arb.pi() * arb(share)


def angles_between(left: fmpq, right: fmpq) -> arb:
    return angle(left).union(angle(right))


def pieces(formula: Expr, bits: int) -> list[Piece]:
    """Pieces that tile [0, π] in order. No sliver is wider than π·2^−bits."""
    switched = formula.replace(lambda node: isinstance(node, KINKS[:3]) and node.has(theta), _by_signs)
    return list(_resolved(Piece(fmpq(0), fmpq(1), switched), bits, count(1)))


def _switches(formula: Expr) -> list[Expr]:
    return [node for node in formula.atoms(*KINKS[3:]) if node.has(theta)]


def _resolved(piece: Piece, bits: int, trials: Iterator[int]) -> Iterator[Piece]:
    """Innermost kinks first: an outer one may then be exactly 0 on a piece, which no ball can show."""
    if piece.formula is None or not (every := _switches(piece.formula)):
        yield piece
        return
    switches = [switch for switch in every if not _switches(switch.args[0])]
    for left, right, state in _states(switches, piece.left, piece.right, bits, trials):
        values = dict(zip(switches, map(sympy.S, state or ()), strict=False))
        formula = None if state is None else piece.formula.xreplace(values)
        yield from _resolved(Piece(left, right, formula), bits, trials)


def _states(switches: list[Expr], start: fmpq, end: fmpq, bits: int, trials: Iterator[int]) -> list[_State]:
    """Intervals on which every switch is constant, and slivers between them."""
    found: list[_State] = []
    pending, slivers = [(start, end)], 0
    with ctx.workprec(2 * bits + 64):
        programs = [in_balls(switch, arithmetic=COMPLEX) for switch in switches]
    while pending:
        left, right = pending.pop()
        if next(trials) > min(_MOST_TRIALS, 2000 * bits):
            raise TooCostly
        level = (right - left).q.bit_length() - (right - left).p.bit_length()
        with ctx.workprec(2 * level + 64):  # twice, for a switch that touches zero without crossing
            ball = acb(angles_between(left, right))
            values = [program(ball).real for program in programs]
        state = tuple(int(v.unique_fmpz()) for v in values) if all(v.is_integer() for v in values) else None
        if state is None and level <= bits:
            middle = (left + right) / 2
            pending += [(middle, right), (left, middle)]
            continue
        slivers = slivers + 1 if state is None else 0
        if slivers > _MOST_SLIVERS:
            raise InputError(
                f"a kink or jump of the kernel cannot be located near theta = "
                f"{float(angle(left)):.6g}: simplify the formula"
            )
        if state is not None and found and found[-1][2] == state:
            left = found.pop()[0]
        found.append((left, right, state))
    return found


def _by_signs(node: Expr) -> Expr:
    """Written so that the branch not taken is multiplied by an exact 0."""
    if isinstance(node, sympy.Abs):
        return node.args[0] * sign(node.args[0], evaluate=False)
    direction = 1 if isinstance(node, sympy.Max) else -1

    def choose(a: Expr, b: Expr) -> Expr:
        side = direction * sign(a - b, evaluate=False)
        return a * ((1 + side) / 2) + b * ((1 - side) / 2)

    return reduce(choose, node.args)
