"""Sines, cosines and their inverses in normal form."""

from typing import TypeAlias

from flint import arb, fmpq

from theory.checker.algebra.powers import in_units, root, summands
from theory.checker.algebra.ratios import Ratio
from theory.checker.algebra.signs import SignedRing, is_constant
from theory.terms.functions import acos, atan, cos, sin
from theory.terms.term import PI
from theory.terms.values import ball_at

Turn: TypeAlias = tuple[Ratio, Ratio]  # a cosine and a sine
_MOST_MULTIPLE = 130


def _added(first: Turn, second: Turn) -> Turn:
    (a, b), (c, s) = first, second
    return a * c - b * s, a * s + b * c


def _multiple(ring: SignedRing, one: Turn, times: int) -> Turn:
    if times < 0:
        return _multiple(ring, (one[0], -one[1]), -times)
    if times <= 1:
        return one if times else (ring.lifted(1), ring.lifted(0))
    half = _multiple(ring, one, times // 2)
    return _added(_added(half, half), one) if times % 2 else _added(half, half)


def turn(ring: SignedRing, angle: Ratio) -> Turn:
    result = ring.lifted(1), ring.lifted(0)
    for size, part in summands(ring, angle):
        result = _added(result, _of_summand(ring, size, part))
    return result


def _of_summand(ring: SignedRing, size: fmpq, part: Ratio) -> Turn:
    if size < 0:  # so that opposite angles share their atoms
        cosine, sine = _of_summand(ring, -size, part)
        return cosine, -sine
    pi, atom = ring.of(PI), ring.as_atom(part.top) if part.bottom.is_one() else None
    halves = part * size / pi
    if (fixed := ring.fraction(halves / 2)) is not None:
        return _of_share(ring, 2 * fixed)
    if (fixed := ring.fraction(halves)) is not None:
        # A whole number of half turns is a sign. Only its parity matters.
        whole = halves - fixed
        whole = (halves / size if size.q == 1 and fixed == 0 else whole) * pi
        sign = ring.atom(cos(ring.written(whole)), power=2, equals=ring.one)
        return _added(_of_share(ring, fixed), (sign, ring.lifted(0)))
    if atom is not None and atom.argument is not None and size.q == 1 and abs(size) <= _MOST_MULTIPLE:
        x, half = atom.argument, fmpq(1, 2)
        if atom.kind == "acos":
            return _multiple(ring, (x, root(ring, -x * x + 1, half)), int(size))
        if atom.kind == "atan":
            cosine = root(ring, x * x + 1, -half)
            return _multiple(ring, (cosine, x * cosine), int(size))
    return _of_multiple(ring, size, part)


def _of_multiple(ring: SignedRing, size: fmpq, part: Ratio) -> Turn:
    unit, times = in_units(ring, ("angle", ring.written(part)), size, _MOST_MULTIPLE)
    angle = ring.written(part * unit)
    cosine = ring.atom(cos(angle), "cos", part * unit)
    return _multiple(ring, (cosine, ring.atom(sin(angle), power=2, equals=(-cosine * cosine + 1).top)), times)


def _of_share(ring: SignedRing, share: fmpq) -> Turn:
    """Of share·π. Multiples of π/12, π/10 and π/8 are written in roots."""
    quarters, zero, one = int((2 * share).floor()), ring.lifted(0), ring.lifted(1)
    rest, result = share - fmpq(quarters, 2), _multiple(ring, (zero, one), quarters % 4)
    if rest == 0:
        return result
    if (10 * rest).q == 1:
        sine = (root(ring, ring.lifted(5), fmpq(1, 2)) - 1) / 4
        return _added(
            result, _multiple(ring, (root(ring, -sine * sine + 1, fmpq(1, 2)), sine), int(10 * rest))
        )
    if rest.q == 8:
        two = root(ring, ring.lifted(2), fmpq(1, 2))
        cosine = root(ring, two + 2, fmpq(1, 2)) / 2
        return _added(result, _multiple(ring, (cosine, cosine * (two - 1)), int(rest.p)))
    if (12 * rest).q > 1:
        return _added(result, _of_multiple(ring, rest, ring.of(PI)))
    two, three = (root(ring, ring.lifted(n), fmpq(1, 2)) for n in (2, 3))
    return _added(result, _multiple(ring, (two * (three + 1) / 4, two * (three - 1) / 4), int(12 * rest)))


def inverse(ring: SignedRing, head: str, x: Ratio) -> Ratio:
    """acos or atan."""
    written, pi = (acos if head == "acos" else atan)(ring.written(x)), ring.of(PI)
    if is_constant(written) and (ball := ball_at(written)).is_finite():
        twelfths = round(float(ball / arb.pi() * 12))
        cosine, sine = _of_share(ring, fmpq(twelfths, 12))
        is_in_range = 0 <= twelfths <= 12 if head == "acos" else abs(twelfths) < 6
        if is_in_range and (cosine - x if head == "acos" else sine - x * cosine).top.is_zero():
            return pi * fmpq(twelfths, 12)
    atom = ring.as_atom(x.top) if head == "acos" and x.bottom.is_one() else None
    angle = atom.argument if atom is not None and atom.kind == "cos" else None
    if angle is not None and -1 not in ring.signs(angle) and -1 not in ring.signs(pi - angle):
        return angle
    if not x.top.is_zero() and x.top.leading_coefficient() < 0:
        return -inverse(ring, head, -x) + (pi if head == "acos" else 0)
    return ring.atom(written, head, x)
