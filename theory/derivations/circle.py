"""λ_k = (1/π) ∫ κ(θ) cos kθ dθ over [0, π], of θ^a cos bθ and θ^a sin bθ."""

from functools import cache

from theory.checker.judgements import Judgement, Step
from theory.checker.work import allowance
from theory.derivations.antiderivatives import antiderivative
from theory.derivations.waves import Wave
from theory.search.forms import factored
from theory.search.prover import Sketch
from theory.statements.notions import k, mu, theta
from theory.statements.regions import Domain, Region, exactly, integers, where
from theory.terms.facts import equal, unequal
from theory.terms.functions import cos, sin
from theory.terms.term import PI, Term, product

_WORK = 4e6


def circle_at(degrees: Domain) -> Region:
    return where(k=degrees, d=exactly(1))


def _times_power(power: int, *factors: Term) -> Term:
    return product([*([theta if power == 1 else theta**power] if power else []), *factors])


def wave_term(wave: Wave) -> Term:
    angle = theta if wave.frequency == 1 else wave.frequency * theta
    return _times_power(wave.power, *([(sin if wave.is_sine else cos)(angle)] if wave.frequency else []))


def _integrated(wave: Wave, region: Region) -> Step:
    with allowance(_WORK):
        prover, value = Sketch(), mu(wave_term(wave))
        defining = prover.lemma("on_circle", region, value)
        integral = defining.conclusion.fact.args[1].args[0]
        primitive = antiderivative(integral.args[1], theta, region)
        ends = prover.lemma("fundamental", region, integral, primitive)
        goal = Judgement(equal(value, factored(ends.conclusion.fact.args[1] / PI, region)), region)
        return prover.by("algebra", goal, defining, ends, remark="integrate against cos kθ, by parts")


@cache
def off_resonance(wave: Wave) -> Step:
    """At every degree other than the wave's frequency."""
    return _integrated(wave, circle_at(integers(0)).given(unequal(k, wave.frequency)))


@cache
def at_resonance(wave: Wave) -> Step:
    return _integrated(wave, circle_at(exactly(wave.frequency)))
