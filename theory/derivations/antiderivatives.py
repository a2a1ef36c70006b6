"""Integrals of polynomials in x, sines and cosines. A frequency or a phase may hold other names."""

from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import chain

from theory.checker.algebra.normal import NormalForms, in_normal_forms
from theory.checker.algebra.ratios import Ratio
from theory.checker.judgements import Step, require
from theory.derivations.waves import MOST_FREQUENCY, MOST_POWER
from theory.search.prover import Prover
from theory.statements.regions import ANYWHERE, Region
from theory.terms.functions import cos, sin
from theory.terms.term import ONE, ZERO, Number, Term, product, substitute, total, whole_literal

# (n, b, c, s) is xⁿ (c cos bx + s sin bx).
_Wave = tuple[int, Ratio, Ratio, Ratio]


def _collected(parts: Iterable[_Wave]) -> list[_Wave]:
    found: dict[tuple[int, str, str], _Wave] = {}
    for power, frequency, cosine, sine in parts:
        is_slow = abs(frequency.number or 0) <= 2 * MOST_FREQUENCY  # a wave times itself is twice as fast
        require(power <= MOST_POWER and is_slow, "its waves are too many")
        if frequency.top.is_zero():
            sine = frequency
        elif frequency.top.leading_coefficient() < 0:
            frequency, sine = -frequency, -sine
        if (key := (power, str(frequency.top), str(frequency.bottom))) in found:
            cosine, sine = cosine + found[key][2], sine + found[key][3]
        found[key] = power, frequency, cosine, sine
    return [wave for wave in found.values() if not (wave[2].top.is_zero() and wave[3].top.is_zero())]


def _products(left: list[_Wave], right: list[_Wave]) -> Iterator[_Wave]:
    for p, a, c, s in left:
        c, s = c / 2, s / 2
        for q, b, e, f in right:
            ce, sf, se, cf = c * e, s * f, s * e, c * f
            yield from ((p + q, a + b, ce - sf, se + cf), (p + q, a - b, ce + sf, se - cf))


def _times(left: list[_Wave], right: list[_Wave]) -> list[_Wave]:
    return _collected(_products(left, right))


def _waves(forms: NormalForms, value: Term, x: Term) -> list[_Wave]:
    zero = forms.lifted(0)
    if x.label not in value.names:
        return _collected([(0, zero, forms.of(value), zero)])
    if value == x:
        return [(1, zero, forms.lifted(1), zero)]
    if value.head in ("cos", "sin"):
        phase = substitute(value.args[0], {x.label: ZERO})
        frequency = (forms.of(value.args[0]) - forms.of(phase)) / forms.of(x)
        require(x.label not in forms.written(frequency).names, "an angle is not linear")
        c, s = forms.of(cos(phase)), forms.of(sin(phase))
        return _collected([(0, frequency, c, -s) if value.head == "cos" else (0, frequency, s, c)])
    if value.head == "pow":
        times = whole_literal(value.args[1])
        require(times is not None and 0 <= times <= MOST_FREQUENCY, "a power is not a small whole number")
        return reduce(_times, [_waves(forms, value.args[0], x)] * (times or 0), _waves(forms, ONE, x))
    require(value.head in ("add", "mul", "neg"), f"it is no polynomial in {x.label}, sines and cosines")
    parts = [_waves(forms, part, x) for part in value.args]
    if value.head == "neg":
        return [(power, frequency, -cosine, -sine) for power, frequency, cosine, sine in parts[0]]
    return _collected(chain(*parts)) if value.head == "add" else reduce(_times, parts)


def _scaled(*factors: Term) -> list[Term]:
    return [] if ZERO in factors else [product([factor for factor in factors if factor != ONE])]


def antiderivative(value: Term, x: Term, region: Region = ANYWHERE) -> Term:
    """By parts. A frequency that is not 0 on the whole region is divided by. Raises Unproved."""

    def written(forms: NormalForms) -> list[tuple[int, list[Term]]]:
        return [(power, list(map(forms.written, rest))) for power, *rest in _waves(forms, value, x)]

    summands = []
    for power, (frequency, cosine, sine) in in_normal_forms(region.about(value.names - x.names), written):
        if frequency == ZERO:
            summands += _scaled(cosine, x ** (power + 1) if power else x, ONE / (power + 1) if power else ONE)
            continue
        size = 1
        for order in range(1, power + 2):
            cosine, sine = ZERO if sine == ZERO else -sine, cosine
            left = power + 1 - order
            for weight, wave in ((cosine, cos), (sine, sin)):
                factors = Number(size), weight, x**left if left else ONE, wave(frequency * x)
                summands += [each / frequency**order for each in _scaled(*factors)]
            size *= -left
    return total(summands)


def integrated(prover: Prover, integral: Term, region: Region) -> Step:
    """integral = its value. No frequency may be 0 on only a part of the region."""
    x, integrand, *_ = integral.args
    return prover.lemma("fundamental", region, integral, antiderivative(integrand, x, region))
