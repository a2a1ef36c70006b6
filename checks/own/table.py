"""A stated formula beside the kernel's enclosed eigenvalues, and the conventions that could part them."""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import sympy
from flint import arb, ctx
from sympy import Expr

from theory.arithmetic.multiplicity import multiplicity
from theory.kernels.kernel import Kernel
from theory.relations.values import ball_at
from theory.spectra.spectrum import Spectrum, compute_spectrum
from theory.symbols import d, k

DIGITS = 30
BITS = 512


@dataclass(frozen=True)
class Entry:
    """``stated`` is NaN where the formula has no value, and ``pole`` says whether it is infinite there."""

    degree: int
    dim: int
    stated: arb
    pole: bool
    spectrum: Spectrum

    @property
    def true(self) -> arb:
        return self.spectrum[self.degree].ball

    def differs(self, digits: int | None) -> bool:
        """Certainly, and with ``digits`` by more than rounding to so many. Only 0 rounds to 0."""
        with ctx.workprec(BITS):
            allowed = self._rounding(digits) if digits and not self.stated.contains(0) else 0
            return self.pole or abs(self.true - self.stated) > allowed

    def agrees(self, digits: int) -> bool:
        with ctx.workprec(BITS):
            return abs(self.true - self.stated) <= self._rounding(digits)

    def _rounding(self, digits: int) -> arb:
        """Half a unit in the last digit. A stated 0 is measured against the largest eigenvalue."""
        size = abs(self.stated).upper()
        if self.stated.contains(0):
            size, digits = max(abs(row.ball).upper() for row in self.spectrum), DIGITS
        if not 0 < size < arb.pos_inf():
            return arb(0)
        return arb(10) ** (size.log_base(10).upper().floor() + 1 - digits) * (
            0.5 + 2**-20
        )  # a tie may go either way


@functools.lru_cache(maxsize=64)
def _spectrum(kernel: Kernel, dim: int, max_degree: int) -> Spectrum:
    return compute_spectrum(kernel, dim=dim, max_degree=max_degree, digits=DIGITS + 8)


def tabulate(kernel: Kernel, formula: Expr, degrees: Sequence[int], dims: Sequence[int]) -> list[Entry]:
    """By rising degree."""
    return [
        Entry(degree, dim, *_stated(formula, degree, dim), _spectrum(kernel, dim, max(degrees)))
        for degree in degrees
        for dim in dims
    ]


def _stated(formula: Expr, degree: int, dim: int) -> tuple[arb, bool]:
    point = {k: sympy.Integer(degree), d: sympy.Integer(dim)}
    ball = ball_at(formula, point, BITS)
    if ball.is_finite() or not _is_modest(formula, point):
        return ball, False
    exact = formula.xreplace(point)  # SymPy knows that 1/Γ is 0 at a pole, and tells a pole from 0/0
    return ball_at(exact, {}, BITS), exact is sympy.zoo


def _is_modest(formula: Expr, point: dict[sympy.Symbol, Expr]) -> bool:
    """Whether exact arithmetic at the point will end."""
    growing = [power.exp for power in formula.atoms(sympy.Pow)]
    growing += [argument for function in formula.atoms(sympy.Function) for argument in function.args]
    return not any(abs(ball_at(part, point)) > 10**5 for part in growing)


def _area(dim: int) -> arb:
    return 2 * arb.pi() ** (arb(dim + 1) / 2) * (arb(dim + 1) / 2).rgamma()


_WEIGHTS: dict[str, Callable[[int, int], arb]] = {
    "": lambda dim, degree: arb(1),
    "times the multiplicity N(d,k)": lambda dim, degree: arb(multiplicity(dim, degree)),
    "under the surface measure, not the probability measure": lambda dim, degree: _area(dim),
    "under the surface measure, times the multiplicity N(d,k)": (
        lambda dim, degree: _area(dim) * multiplicity(dim, degree)
    ),
}
_SPHERES = {
    0: "",
    -1: "of S^(d−1), the sphere in R^d, whereas here d means S^d in R^(d+1)",
    1: "of S^(d+1), whereas here d means S^d in R^(d+1)",
}


def convention(entries: Sequence[Entry]) -> str | None:
    """A known convention under which every entry would be right."""
    kernel, top = entries[0].spectrum.kernel, len(entries[0].spectrum) - 1
    for shift, sphere in _SPHERES.items():
        usable = [entry for entry in entries if entry.dim + shift >= 1]
        if not usable or not all(entry.stated.is_finite() for entry in usable):
            continue
        values = [_spectrum(kernel, entry.dim + shift, top)[entry.degree].ball for entry in usable]
        with ctx.workprec(BITS):
            factors = {
                words: _common_factor(
                    [
                        (e.stated, value * weight(e.dim + shift, e.degree))
                        for e, value in zip(usable, values, strict=True)
                    ]
                )
                for words, weight in _WEIGHTS.items()
            }
        for words, factor in sorted(factors.items(), key=lambda item: item[1] != "1"):
            if factor is not None:
                parts = [sphere, words, "" if factor == "1" else f"times the constant {factor}"]
                return "the eigenvalue " + ", ".join(filter(None, parts)) if any(parts) else None
    return None


def _common_factor(pairs: Sequence[tuple[arb, arb]]) -> str | None:
    """The c with stated = c·value throughout. One pair always has a c, so any but 1 needs three pairs."""
    clear = [
        stated / value for stated, value in pairs if value.rel_accuracy_bits() > 60 and not value.is_zero()
    ]
    if (
        not clear
        or clear[0].contains(0)
        or not all(stated.overlaps(clear[0] * value) for stated, value in pairs)
    ):
        return None
    factor = clear[0]
    if factor.contains(1):
        return "1"
    if len(clear) < 3:
        return None
    for power in (0, 1, -1, 2, -2):
        size = float(factor / arb.pi() ** power)
        ratio = Fraction(size).limit_denominator(1000) if math.isfinite(size) else Fraction(0)
        if abs(ratio) < 10**6 and factor.overlaps(arb.pi() ** power * ratio.numerator / ratio.denominator):
            return str(sympy.Rational(ratio) * sympy.pi**power)
    return factor.str(8, radius=False)
