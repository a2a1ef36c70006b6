"""Enclose eigenvalues by Gauss–Legendre quadrature in θ, with a proven remainder.

If f is analytic in the ellipse with foci ±1 whose semi-axes sum to ρ, and |f| ≤ M there, the rule on n ≥ 2
nodes errs by at most 64 M / (15 (ρ² − 1) ρ^(2n−2)) (Trefethen's bound, as Fungrim states it). Here
ρ = 1 + √2, so the ellipse fits in the rectangle |Re| ≤ √2, |Im| ≤ 1. A panel is halved until its rectangle is
proved free of singularities, or until it is too small to matter.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from flint import acb, arb, ctx, fmpq

from theory.arithmetic.balls import COMPLEX, in_balls, log2
from theory.arithmetic.boxes import sharp_program
from theory.arithmetic.programs import Program
from theory.enclosures.analyticity import modulus_bound, size_of
from theory.enclosures.moments import (
    absolute_bits,
    conversion_cost,
    cosine_sums,
    from_moments,
    moment_guard,
    sine_integral,
)
from theory.enclosures.pieces import angle, angles_between, pieces
from theory.enclosures.work import TooCostly, afford
from theory.errors import InputError, Unproved
from theory.kernels.kernel import Kernel
from theory.terms.precision import precision
from theory.terms.term import Term
from theory.terms.values import about_zero

_BITS_A_NODE = 2 * math.log2(1 + math.sqrt(2))
_SPLITS = 6
_SAFETY = 1000  # times a sampled value
_MOST_COVERING = 60_000  # wide panels times operations; past it the boxes are too coarse for the kernel
_MOST_NARROW = 500  # panels of one width; a singular point needs only a few
_SHARE_BITS = 12  # each panel may spend 2^−12 of the tolerance


@dataclass(frozen=True)
class _Panel:
    formula: Term
    left: fmpq
    right: fmpq
    nodes: int


@lru_cache(maxsize=64)
def gauss_rule(count: int, working: int) -> list[tuple[arb, arb]]:
    """Nodes and weights on [−1, 1], for an even count."""
    with precision(working):
        half = [arb.legendre_p_root(count, i, weight=True) for i in range(count // 2)]
        return half + [(-node, weight) for node, weight in half]


def weighted(value: arb, at: arb, dim: int) -> arb:
    if not value.is_finite():
        raise InputError(f"the kernel is not real and finite at theta = {float(at):.6g}")
    return value if dim == 1 else value * at.sin() ** (dim - 1)


class Quadrature:
    """For any kernel that is analytic in θ but for a few points. Raises Unproved if it cannot bound it."""

    method = "Gauss–Legendre quadrature in ball arithmetic, with a proven remainder"
    rigorous = True
    _extra_precision = 0  # in multiples of the accuracy asked for

    def __init__(self, kernel: Kernel, dim: int) -> None:
        self._recipe, self._dim, self._size = kernel.recipe, dim, size_of(kernel.recipe)
        self._bounds: dict[tuple[Term, fmpq, fmpq], arb | None] = {}

    def enclose(self, degrees: Sequence[int], bits: int) -> list[arb]:
        dim, top, steps = self._dim, max(degrees), self._recipe.steps
        bits = absolute_bits(dim, top, bits)
        working = bits + moment_guard(top) + self._size.loss + dim.bit_length() + 16
        working += self._extra_precision * bits
        afford(working, products=bits * bits / 8)
        with precision(working):
            panels, error = self._plan(top, bits)
            programs = {formula: in_balls(formula, steps) for formula in {panel.formula for panel in panels}}
            each = 4 * math.isqrt(top) + top / 8 + 10 * max(map(len, programs.values()), default=0) + 60
            rules = sum(count * (count + 1000) / 8 for count in {panel.nodes for panel in panels})
            nodes = sum(panel.nodes for panel in panels)
            afford(working, products=nodes * each + rules, sums=conversion_cost(dim, degrees))
            weights, angles = [], []
            for panel in panels:
                middle, half = angle((panel.left + panel.right) / 2), angle((panel.right - panel.left) / 2)
                for node, weight in gauss_rule(panel.nodes, working):
                    at = middle + half * node
                    angles.append(at)
                    weights.append(half * weight * weighted(self._value(programs, panel, at), at, dim))
            total = sine_integral(dim)
            moments = [(moment + about_zero(error)) / total for moment in cosine_sums(weights, angles, top)]
            return from_moments(moments, dim, degrees)

    def _value(self, programs: dict[Term, Program], panel: _Panel, at: arb) -> arb:
        value = programs[panel.formula](at)
        if value.is_finite():
            return value
        # Beside a singular point rounding can leave the domain. The principal value is still enclosed.
        principal = in_balls(panel.formula, self._recipe.steps, COMPLEX)(acb(at))
        return principal.real if principal.imag.contains(0) else value

    def _plan(self, top: int, bits: int) -> tuple[list[_Panel], arb]:
        """The panels, and a bound on the error of every ∫ κ sin^(d−1)θ cos jθ dθ with j ≤ top."""
        recipe, finest = self._recipe, bits + _SHARE_BITS + 4
        tolerance = self._size.scale * sine_integral(self._dim) * arb(2) ** -(bits + _SHARE_BITS)
        whole = recipe.program(COMPLEX)
        most_nodes = 256 + round(1.5 * bits / _BITS_A_NODE)
        parts = pieces(recipe.result, finest)
        panels, error, wide, tried = [], arb(0), -len(parts) // 2, -len(parts)
        for piece in parts:
            narrow: Counter[int] = Counter()
            analytic = None if piece.formula is None else sharp_program(piece.formula, recipe.steps)
            pending = [(piece.left, piece.right)]
            while pending:
                left, right = pending.pop()
                level = -log2(arb(right - left))
                wide, tried = wide + (level < 24), tried + 1
                if wide * (len(whole) + 10) > _MOST_COVERING:
                    raise Unproved("the kernel could not be proved analytic")
                if tried > 40_000:
                    raise TooCostly
                with precision(64 + self._size.loss + 2 * round(level)):
                    crude = self._crude_bound(whole, left, right)
                    if crude < tolerance or analytic is None or piece.formula is None or level > finest:
                        if not crude.is_finite():
                            crude = self._without_bound(whole, left, right)
                        error = (error + crude).upper()
                        continue
                    narrow[round(level)] += level >= 24
                    if narrow[round(level)] > _MOST_NARROW:
                        raise Unproved("the kernel's singular points are not isolated")
                    rule = self._rule(piece.formula, analytic, left, right, top, tolerance)
                    if rule is not None and rule[0] <= most_nodes:
                        panels.append(_Panel(piece.formula, left, right, rule[0]))
                        error = (error + rule[1]).upper()
                    else:
                        pending += [(left, (left + right) / 2), ((left + right) / 2, right)]
        return panels, error

    def _without_bound(self, whole: Program, left: fmpq, right: fmpq) -> arb:
        """What stands in for the bound on a sliver that has none. Nothing does, in a proof."""
        self._sampled(whole, left, right)
        raise Unproved(f"the kernel has no bound near theta = {float(angle(left)):.6g}")

    def _sampled(self, whole: Program, left: fmpq, right: fmpq) -> arb:
        """The larger of two values in a sliver. A pole is bad input, but 0/0 is not."""
        with precision(4 * ctx.prec):
            values = [whole(acb(angle(left + (right - left) * fmpq(i, 7)))) for i in (2, 5)]
        if values[0].abs_lower() > self._size.scale * 2**20:
            raise InputError(f"the kernel is unbounded near theta = {float(angle(left)):.6g}")
        if not all(value.is_finite() and value.imag.contains(0) for value in values):
            raise Unproved(f"the kernel has no value near theta = {float(angle(left)):.6g}")
        return max(value.abs_upper() for value in values)

    def _crude_bound(self, whole: Program, left: fmpq, right: fmpq) -> arb:
        """The width, times the largest value of the integrand."""
        ball = angles_between(left, right)
        return angle(right - left) * whole(acb(ball)).abs_upper() * _largest_sine(ball) ** (self._dim - 1)

    def _rule(
        self, formula: Term, analytic: Program, left: fmpq, right: fmpq, top: int, tolerance: arb
    ) -> tuple[int, arb] | None:
        """How many nodes the panel needs, and their error."""
        middle, half, rho = angle((left + right) / 2), angle((right - left) / 2), 1 + arb(2).sqrt()
        low, high = middle - (rho - 1) * half, middle + (rho - 1) * half
        if (formula, left, right) not in self._bounds:
            self._bounds[formula, left, right] = modulus_bound(analytic, low, high, half, splits=_SPLITS)
        modulus = self._bounds[formula, left, right]
        if modulus is None:
            return None
        # |sin(x + iy)|² = sin²x + sinh²y, and |cos j(x + iy)| ≤ cosh jy.
        sine = (_largest_sine(low.union(high)) ** 2 + half.sinh() ** 2).sqrt()
        constant = (
            half * modulus * sine ** (self._dim - 1) * (top * half).cosh() * 64 / (15 * (rho * rho - 1))
        )
        needed = max(log2(constant / tolerance) / _BITS_A_NODE + 1, 2)
        if not needed < 10**6:
            return None
        # Rounded up to a short ladder, so that panels share their rules.
        rung = 2 ** max(1, math.floor(math.log2(needed)) - 2)
        count = rung * math.ceil(needed / rung)
        return count, constant / rho ** (2 * count - 2)


class Punctured(Quadrature):
    """For a formula that reads 0/0 at a few points, such as sin(θ)/θ. All else is proved: no peak is lost."""

    method = "an estimate: quadrature with a proven remainder, but for slivers where the formula has no bound"
    rigorous = False
    _extra_precision = 3  # for what cancels beside such a point

    def _without_bound(self, whole: Program, left: fmpq, right: fmpq) -> arb:
        return _SAFETY * angle(right - left) * self._sampled(whole, left, right).max(self._size.scale)


def _largest_sine(ball: arb) -> arb:
    return ball.sin().abs_upper().min(arb(1)).upper()
