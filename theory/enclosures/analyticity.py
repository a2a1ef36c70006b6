"""Prove that a kernel is analytic about the real axis, and bound it there. Every remainder rests on this."""

import heapq
import math
from dataclasses import dataclass

from flint import acb, arb

from theory.arithmetic.balls import COMPLEX, log2
from theory.arithmetic.boxes import over_box
from theory.arithmetic.programs import Program
from theory.errors import InputError
from theory.kernels.recipes import Recipe
from theory.terms.precision import precision

_PROBES = 12
_SEARCHES = 100
_MOST_LOG_SIZE = 10**5


def modulus_bound(function: Program, left: arb, right: arb, height: arb, *, splits: int) -> arb | None:
    """A bound on |function| over [left, right] × [0, height], if boxes that cover it prove it analytic there.

    A kernel is real on the real axis, so by reflection the same holds below it. ``function`` must be in the
    ANALYTIC arithmetic. A box is halved at most ``splits`` times.
    """
    largest, boxes = arb(0), [(left, right, arb(0), height, splits)]
    while boxes:
        x0, x1, y0, y1, left_over = boxes.pop()
        value = over_box(function, acb(x0.union(x1), y0.union(y1)))
        if value.is_finite():
            largest = largest.max(value.abs_upper()).upper()
        elif left_over == 0:
            return None
        elif x1 - x0 > y1 - y0:
            middle = ((x0 + x1) / 2).mid()
            boxes += [(x0, middle, y0, y1, left_over - 1), (middle, x1, y0, y1, left_over - 1)]
        else:
            middle = ((y0 + y1) / 2).mid()
            boxes += [(x0, x1, y0, middle, left_over - 1), (x0, x1, middle, y1, left_over - 1)]
    return largest


@dataclass(frozen=True)
class Size:
    """Roughly, the kernel's largest value and the bits that it loses. No proof rests on either."""

    scale: arb
    loss: int


def _peak(function: Program) -> arb:
    """An angle near a bounded function's largest value, which a narrow peak would hide from fixed probes."""

    def box(left: float, right: float) -> tuple[float, float, float]:
        value = function(acb(arb(left).union(arb(right))))
        return -log2(value.abs_upper()) if value.is_finite() else math.nan, left, right

    with precision(128):
        boxes = [box(0, math.pi)]
        if math.isnan(boxes[0][0]):
            return arb(1)
        for _ in range(_SEARCHES):
            _, left, right = heapq.heappop(boxes)
            middle = (left + right) / 2
            heapq.heappush(boxes, box(left, middle))
            heapq.heappush(boxes, box(middle, right))
    return arb(middle)


def size_of(recipe: Recipe) -> Size:
    working = 4096 if not recipe.steps else 256 + 4 * len(recipe.steps)
    with precision(working):
        function = recipe.program(COMPLEX)
        values = [function(acb(arb(3) * (i + 0.5) / _PROBES)).real for i in range(_PROBES)]
        if not recipe.steps:
            values.append(function(acb(_peak(function))).real)
        values = [value for value in (*values, recipe.trace()) if value.is_finite()]
        scale = max((value.abs_lower() for value in values), default=arb(0))
        if scale.is_zero():
            return Size(arb(1), 0)
        if abs(log2(scale)) > _MOST_LOG_SIZE:
            raise InputError("the kernel's size must lie between 1e-30000 and 1e30000")
        loss = max(log2(value.rad() / scale) for value in values) + working
        return Size(scale, int(min(max(loss, 0), working)))
