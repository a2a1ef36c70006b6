"""λ_k = (1/π) ∫ κ(θ) cos kθ dθ over [0, π], of θ^a cos bθ and θ^a sin bθ."""

from functools import cache

from theory.checker.judgements import Judgement, Step
from theory.checker.work import allowance
from theory.derivations.waves import Wave
from theory.search.forms import factored
from theory.search.prover import Prover
from theory.statements.notions import k, mu, theta
from theory.statements.regions import Region, every_other, exactly, where
from theory.terms.facts import equal, unequal
from theory.terms.functions import cos, sin
from theory.terms.term import ZERO, Number, Term, product

CIRCLE = where(d=exactly(1))
_WORK = 4e6


def _times_power(power: int, *factors: Term) -> Term:
    return product([*([theta if power == 1 else theta**power] if power else []), *factors])


def wave_term(wave: Wave) -> Term:
    angle = theta if wave.frequency == 1 else wave.frequency * theta
    return _times_power(wave.power, *([(sin if wave.is_sine else cos)(angle)] if wave.frequency else []))


def _antiderivative(power: int, frequency: Term, is_sine: bool) -> Term:
    """Of θ^power times the wave, by parts."""
    if frequency == ZERO:
        return ZERO if is_sine else theta ** (power + 1) / (power + 1)
    parts = _times_power(power, (cos if is_sine else sin)(frequency * theta))
    if power:
        parts -= power * _antiderivative(power - 1, frequency, not is_sine)
    return (-parts if is_sine else parts) / frequency


def _integrated(wave: Wave, region: Region, *beats: Term) -> Step:
    """Frequency b meets k at b + k and b − k."""
    with allowance(_WORK):
        prover, value = Prover(), mu(wave_term(wave))
        first, second = (_antiderivative(wave.power, beat, wave.is_sine) for beat in beats)
        integral = prover.lemma("on_circle", region, value, (first + second) / 2)
        short = factored(integral.conclusion.fact.args[1], region)
        return prover.by("algebra", Judgement(equal(value, short), region), integral)


@cache
def off_resonance(wave: Wave, odd: int) -> Step:
    """At the degrees of one parity, other than the wave's frequency."""
    b, region = wave.frequency, CIRCLE.with_domain("k", every_other(odd))
    return _integrated(wave, region.given(unequal(k, b)) if b % 2 == odd else region, b + k, b - k)


@cache
def at_resonance(wave: Wave) -> Step:
    return _integrated(
        wave, CIRCLE.with_domain("k", exactly(wave.frequency)), Number(2 * wave.frequency), ZERO
    )
