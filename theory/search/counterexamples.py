"""Points at which a relation is likely to fail, beyond the edges of its region."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from flint import fmpq, fmpq_poly

from theory.checker.algebra.normal import NormalForms
from theory.checker.algebra.ratios import Ratio
from theory.checker.rules.calculus import derivative
from theory.checker.work import spend
from theory.errors import Unproved
from theory.search.forms import ask, coefficients, expanded
from theory.search.points import Spot, between, contains, moved, rough_value, whole_ends
from theory.statements.regions import ANYWHERE, Domain, Region
from theory.terms.precision import precision
from theory.terms.term import Name, Number, Term, subterms
from theory.terms.values import ball_at

_MOST_PARTS = 60
_MOST_DEGREE = 60
_HALVINGS = 90


def _roots(value: Term, x: Name) -> list[Term]:
    """Of its polynomial factors in x: exactly if they are linear, and otherwise very nearly."""

    def factors(forms: NormalForms, form: Ratio) -> list[Term]:
        return [forms.written(factor) for factor, _ in forms.factors(form)[1]]

    found: list[Term] = []
    for factor in ask(value, ANYWHERE, factors):
        sizes = coefficients(factor, x) or []
        balls = [ball_at(size, accuracy=200) for size in sizes if not size.names]
        if len(sizes) == 2:
            found.append(expanded(-sizes[0] / sizes[1]))
        elif 2 < len(sizes) <= _MOST_DEGREE and all(abs(ball) < 2**500 for ball in balls):
            spend(300 * len(sizes) ** 2)
            with precision(256):
                nearly = fmpq_poly([ball.mid().fmpq() if abs(ball) > 2**-500 else 0 for ball in balls])
                found += [
                    Number(z.real.mid().fmpq()) for z, _ in nearly.complex_roots() if z.imag.contains(0)
                ]
    return found


def _near(value: Term, domain: Domain) -> list[Term]:
    if not domain.step:
        return [moved(value, distance) for distance in (0, fmpq(1, 10**20), fmpq(-1, 10**20))]
    ball = ball_at(value, accuracy=256)
    whole = ball.mid().fmpq().floor() if 2**-300 < abs(ball) < 2**250 else 0
    return [Number(whole + distance) for distance in (0, 1, -1, 2, -2)]


def special_spots(gap: Term, region: Region, start: Spot) -> Iterator[Spot]:
    """Where a part vanishes or the gap turns, and at the numbers that it mentions: a dip may be narrow."""
    parts = [part for part in subterms(gap) if part.head in ("add", "number") and len(part.names) <= 1]
    values: dict[str, list[Term]] = {name: [] for name in region.variables}
    for name, found in values.items():
        turning = []
        with suppress(Unproved):
            turning = [derivative(gap, Name(name))[0]] if gap.names == {name} else []
        for part in [*parts[:_MOST_PARTS], *turning]:
            with suppress(Unproved):
                found += _roots(part, Name(name)) if name in part.names else [] if part.names else [part]
    best = dict(start)
    for name, found in values.items():
        spots = [{**best, name: at} for value in dict.fromkeys(found) for at in _near(value, region[name])]
        spots = [spot for spot in spots if contains(region, spot)]
        yield from spots
        best = dict(min([best, *spots], key=lambda spot: _height(gap, spot)))


def _height(gap: Term, spot: Spot) -> tuple[bool, Any]:
    ball = rough_value(gap, spot)
    return (False, ball.mid()) if ball.is_finite() else (True, 0)


def descended(gap: Term, region: Region, starts: list[Spot]) -> Iterator[Spot]:
    """From the lowest few, downhill along one variable after another, in steps that double or halve."""
    for start in sorted(starts, key=lambda spot: _height(gap, spot))[:3]:
        spot, low = dict(start), _height(gap, start)
        strides = {name: fmpq(region[name].step) or fmpq(1, 8) for name in region.variables}
        for _ in range(_HALVINGS):
            for name, stride in strides.items():
                tried = ({**spot, name: moved(spot[name], side * stride)} for side in (1, -1))
                lower = next(
                    (each for each in tried if _height(gap, each) < low and contains(region, each)), None
                )
                if lower is not None:
                    spot, low = lower, _height(gap, lower)
                strides[name] = 2 * stride if lower else max(stride / 2, fmpq(region[name].step))
        yield spot


def placed(domain: Domain, bits: tuple[bool, ...]) -> Term:
    """A value of the domain, or next to it: the bits give a side, an order of magnitude, and a fraction."""
    side, order, digits = (
        int("".join("01"[bit] for bit in part), 2) for part in (bits[:1], bits[1:7], bits[7:])
    )
    fraction, scale = fmpq(2 * digits + 1, 2**15), fmpq(2) ** (order // 2 * (-1) ** order)
    domain = whole_ends(domain) if domain.step else domain
    ends = [(end, towards) for end, towards in ((domain.low, 1), (domain.high, -1)) if end is not None]
    ends = ends or [(Number(domain.residue), towards) for towards in (1, -1)]
    (start, towards), (other, _) = ends[side % len(ends)], ends[side % len(ends) - 1]
    if domain.bounded and not domain.step:
        return between(start, other, fraction * min(scale, 1))
    if domain.bounded:
        distance = abs(other.label - start.label) * fraction * min(scale, 1)
    else:
        distance = fraction * (max(scale, 1 / scale) if domain.step else scale)
    return moved(
        start, towards * ((distance / domain.step).floor() * domain.step if domain.step else distance)
    )
