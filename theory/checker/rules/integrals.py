"""Integrals of continuous functions over bounded intervals."""

from collections.abc import Iterator

from theory.checker.judgements import Judgement, Lemma, meaning, require, within
from theory.checker.rules.calculus import continuity, derivative
from theory.checker.schemas import Instance, schema
from theory.statements.notions import INTEGRAL
from theory.statements.regions import Region, reals
from theory.terms.facts import at_most, equal
from theory.terms.term import Term, is_a, substitute, total

FUNDAMENTAL = Lemma(
    "Fundamental theorem of calculus",
    "If f and F are continuous on [a, b] and F′ = f inside it, the integral of f over it is F(b) − F(a).",
)
LINEARITY = Lemma(
    "Linearity of the integral",
    "If f = Σ c_i f_i inside an interval on which all are continuous, then ∫ f = Σ c_i ∫ f_i over it.",
)


@meaning(INTEGRAL)
def _integrable(region: Region, x: Term, integrand: Term, low: Term, high: Term) -> Iterator[Judgement]:
    yield Judgement(at_most(low, high), region)
    yield from continuity(within(region, x, reals(low, high)), integrand, x)


def _parts(integral: Term) -> tuple[Term, ...]:
    require(is_a(integral, INTEGRAL), "that is no integral")
    return integral.args


@schema("by an antiderivative", FUNDAMENTAL)
def fundamental(region: Region, integral: Term, primitive: Term) -> Instance:
    x, integrand, low, high = _parts(integral)
    closed, inside = (within(region, x, reals(low, high, ends)) for ends in ("[]", "()"))
    slope, smooth = derivative(primitive, x)
    at_high, at_low = (substitute(primitive, {x.label: end}) for end in (high, low))
    return equal(integral, at_high - at_low), [
        *continuity(closed, primitive, x),
        *(Judgement(fact, inside) for fact in (*smooth, equal(slope, integrand))),
    ]


@schema("the integral is linear", LINEARITY)
def integral_linear(region: Region, integral: Term, *pairs: Term) -> Instance:
    """``pairs`` are constant multipliers and integrands, in turn."""
    x, integrand, low, high = _parts(integral)
    summands = list(zip(pairs[::2], pairs[1::2], strict=True))
    require(all(x.label not in size.names for size, _ in summands), "a multiplier is not constant")
    pointwise = equal(integrand, total([size * part for size, part in summands]))
    value = total([size * INTEGRAL(x, part, low, high) for size, part in summands])
    return equal(integral, value), [Judgement(pointwise, within(region, x, reals(low, high, "()")))]
