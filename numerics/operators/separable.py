"""A trigonometric kernel on the circle as a short sum of products f(φ) g(φ′).

Write φ = ψ + hπ, with ψ in [−π/2, π/2] and σ = (−1)^h. For u = ψ − ψ′ ≥ 0 the angle between two points is u
if σ = σ′, and π − u if not. So the kernel is E(u) + σσ′ O(u), with E, O = (Θ(u) ± Θ(π − u))/2. Expanding in
ψ and ψ′ gives g(φ)ᵀ M g(φ′) wherever ψ ≥ ψ′: one order of the points, and no wrapping around.
"""

import functools
import itertools
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from numerics.operators.kernels import WaveTerm


class Feature(NamedTuple):
    """ψ^power times the sine or cosine of frequency·ψ, and times σ if ``signed``."""

    signed: bool
    frequency: int
    sine: bool
    power: int


@dataclass(frozen=True)
class SeparableForm:
    """The features g and the matrix M."""

    features: tuple[Feature, ...]
    coupling: tuple[tuple[float, ...], ...]

    @functools.cached_property
    def magnitude(self) -> float:
        """Bounds the sum of the products' sizes. Rounding errors are proportional to it."""
        sizes = [(math.pi / 2) ** feature.power for feature in self.features]
        return sum(abs(self.coupling[p][q]) * a * b for p, a in enumerate(sizes) for q, b in enumerate(sizes))

    def evaluate(self, folded: Tensor, signs: Tensor) -> Tensor:
        """g at ψ and σ, along a new second-last axis. Where σ is 0, which marks padding, so is g."""
        weights = {False: signs.abs(), True: signs}
        waves = {
            (frequency, sine): (torch.sin if sine else torch.cos)(frequency * folded)
            for frequency, sine in {(f.frequency, f.sine) for f in self.features if f.frequency}
        }
        values = folded.new_empty((*folded.shape[:-1], len(self.features), folded.shape[-1]))
        for row, (signed, frequency, sine, power) in zip(values.unbind(dim=-2), self.features, strict=True):
            wave = weights[signed] * waves[frequency, sine] if frequency else weights[signed]
            row.copy_(wave * folded**power if power else wave)
        return values


def fold(angles: Tensor) -> tuple[Tensor, Tensor]:
    """ψ and σ."""
    half_turns = (angles / math.pi).round_()
    return angles - math.pi * half_turns, 1 - 2 * (half_turns - 2 * (half_turns / 2).floor_())


@functools.lru_cache(maxsize=64)
def separable_form(terms: tuple[WaveTerm, ...]) -> SeparableForm:
    entries: defaultdict[tuple[Feature, Feature], float] = defaultdict(float)
    for term, signed in itertools.product(terms, (False, True)):
        halves = [(term, 0.5), *((part, -0.5 if signed else 0.5) for part in _reflected(term))]
        for part, weight in halves:
            for left, right, coefficient in _products(part, signed):
                entries[left, right] += weight * coefficient
    features = sorted({feature for pair, value in entries.items() if value for feature in pair})
    return SeparableForm(tuple(features), tuple(tuple(entries[p, q] for q in features) for p in features))


def _reflected(term: WaveTerm) -> Iterator[WaveTerm]:
    """The term at π − u, as terms in u."""
    for power in range(term.power + 1):
        scale = math.comb(term.power, power) * math.pi ** (term.power - power)
        scale *= (-1) ** (power + term.frequency)
        yield WaveTerm(power, term.frequency, scale * term.cosine, -scale * term.sine)


def _products(term: WaveTerm, signed: bool) -> Iterator[tuple[Feature, Feature, float]]:
    """The term at ψ − ψ′, by the binomial theorem and the addition formulas."""
    waves = {(False, False): term.cosine}
    if term.frequency:
        waves |= {(True, True): term.cosine, (True, False): term.sine, (False, True): -term.sine}
    for power, ((left, right), amplitude) in itertools.product(range(term.power + 1), waves.items()):
        yield (
            Feature(signed, term.frequency, left, term.power - power),
            Feature(signed, term.frequency, right, power),
            amplitude * math.comb(term.power, power) * (-1) ** power,
        )
