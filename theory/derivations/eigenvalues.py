"""A closed form for every eigenvalue of a kernel, and for every multiplicity, with the steps that show it.

On any sphere the kernel is p + q·θ + r·sin θ with polynomials in t = cos θ. On the circle it is a
polynomial in θ, sin θ and cos θ.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

from theory.checker.evident import follows, is_evident
from theory.checker.judgements import Judgement, Step, require, within
from theory.checker.rules.harmonics import ANGLES
from theory.checker.work import TooMuchWork, allowance, spend
from theory.derivations import circle, sphere
from theory.derivations.degrees import Straddles, by_degrees
from theory.derivations.neurons import limit_kernel
from theory.derivations.sphere import value_of
from theory.derivations.waves import ON_ANGLES, Wave, decomposed
from theory.errors import Unproved
from theory.search.forms import factored
from theory.search.prover import Prover
from theory.statements.notions import EIGENVALUE, MULTIPLICITY, NAMED_KERNEL, SERIES, ZONAL, d, k, mu, theta
from theory.statements.regions import Domain, Region, every_other, exactly, integers, where
from theory.terms.facts import at_most, both, equal, unequal
from theory.terms.printing import ascii_text
from theory.terms.term import PI, ZERO, Quantity, Term, is_a, replaced, substitute, subterms, total

MOST_WORK = 60e6
# The parts of a kernel have allowances of their own, and may be remembered. They are paid for at these rates.
_WAVE_WORK, _MONOMIAL_WORK = 2e4, 2e3


@dataclass(frozen=True)
class DerivedBranch:
    """``step`` concludes μ_k = formula for k = first, first + 2, …, or for k = first alone."""

    first: int
    alone: bool
    step: Step
    linear: Step  # μ_k as a sum over the kernel's parts, at every degree

    @property
    def formula(self) -> Term:
        return value_of(self.step)

    @property
    def degrees(self) -> Domain:
        return self.step.conclusion.region["k"]

    def covers(self, degree: int) -> bool:
        return degree == self.first if self.alone else degree >= self.first and (degree - self.first) % 2 == 0

    def text(self, first: int | None = None) -> str:
        """As it can be typed, on its degrees from ``first``."""
        first = self.first if first is None else first
        degrees = f"k = {first}" if self.alone else f"{('even', 'odd')[first % 2]} k ≥ {first}"
        return f"{ascii_text(self.formula)} for {degrees}"


def general_term(
    kernel: Term, dim: int | None = None, work: float = MOST_WORK
) -> tuple[DerivedBranch, ...] | None:
    """Branches that cover each degree once, in order. They hold for every d ≥ 1, unless dim is 1."""
    return _general_term(kernel, dim == 1, work)


@lru_cache(maxsize=256)
def _general_term(kernel: Term, on_circle: bool, work: float) -> tuple[DerivedBranch, ...] | None:
    if kernel.names & {"k", "d"}:
        return None
    with allowance(work), suppress(Unproved, TooMuchWork):
        branches = (_on_circle if on_circle else _on_spheres)(kernel)
        return tuple(sorted(branches, key=lambda branch: branch.first))
    return None


def limits_in(kernel: Term) -> list[Step]:
    """For each network's kernel in the term, its formula on [0, π]."""
    parts = [part for part in subterms(kernel, into_quantities=False) if isinstance(part, Quantity)]
    return list(map(limit_kernel, parts))


def explicit(kernel: Term) -> Term:
    return replaced(kernel, {step.conclusion.fact.args[0]: value_of(step) for step in limits_in(kernel)})


def _sizes(kernel: Term, *, in_monomials: bool) -> dict[Wave, Term]:
    if (sizes := decomposed(explicit(kernel), in_monomials=in_monomials)) is None:
        raise Unproved("it is no polynomial in θ, sin θ and cos θ")
    return sizes


def _linear(prover: Prover, kernel: Term, dims: Domain, pairs: list[tuple[Term, Term]]) -> Step:
    region = where(k=integers(0), d=dims)
    if limits := limits_in(kernel):
        pointwise = Judgement(equal(kernel, total([size * other for size, other in pairs])), ON_ANGLES)
        prover.learn(*limits)
        prover.by("algebra", pointwise, *limits)
    remark = "the eigenvalues are linear in the kernel"
    return prover.lemma("linear_kernel", region, mu(kernel), *chain(*pairs), remark=remark)


def _branch(
    prover: Prover,
    linear: Step,
    first: int,
    alone: bool,
    formula: Term,
    parts: Callable[[Region], list[Step]],
) -> DerivedBranch:
    """``parts`` gives the value of each summand on a region, or raises Straddles."""
    region = linear.conclusion.region.with_domain("k", exactly(first) if alone else every_other(first))

    def attempt(goal: Judgement) -> Step:
        steps = [_on(prover, step, goal.region) for step in (*parts(goal.region), linear)]
        return prover.by("algebra", goal, *steps)

    goal = Judgement(equal(linear.conclusion.fact.args[0], formula), region)
    return DerivedBranch(first, alone, by_degrees(prover, goal, attempt, "add the parts"), linear)


def _on(prover: Prover, step: Step, region: Region) -> Step:
    return step if step.conclusion.region.includes(region) else prover.special(step, region)


def _on_spheres(kernel: Term) -> Iterator[DerivedBranch]:
    prover, sizes = Prover(), _sizes(kernel, in_monomials=True)
    singular = [wave for wave in sizes if wave.power or wave.is_sine]
    if any(wave.power + wave.is_sine > 1 or wave.frequency > sphere.MOST_DEGREE for wave in singular):
        raise Unproved("it is not p + q·θ + r·sin θ")
    spend(_MONOMIAL_WORK * max((wave.frequency for wave in singular), default=0) ** 3)
    for wave in singular:
        if wave.power:  # what θ − π/2 leaves of θ
            sizes[wave._replace(power=0)] = sizes.get(wave._replace(power=0), ZERO) + sizes[wave] * PI / 2
    # The highest power comes first, since the normal form starts again whenever it meets a higher Γ.
    falling = sorted(sizes.items(), reverse=True)
    sizes = {wave: short for wave, size in falling if (short := factored(size)) != ZERO}
    linear = _linear(prover, kernel, integers(1), [(x, sphere.monomial(wave)) for wave, x in sizes.items()])
    steps: list[Step] = []
    for odd in (0, 1):
        own = [wave for wave in sizes if sphere.parity(wave) == odd]
        steps[:] = [sphere.reached(wave) if wave in own else sphere.vanishing(wave) for wave in sizes]
        factor = total([sizes[wave] * sphere.rational_factor(wave) for wave in own if wave in singular])
        factor = factored(factor, sphere.degrees(odd))
        general = ZERO if factor == ZERO else Term("mul", factor, sphere.shape(odd))
        powers = [wave for wave in own if wave not in singular]
        polynomial = total([sizes[wave] * value_of(sphere.reached(wave)) for wave in powers])
        first = max((wave.frequency for wave in powers), default=odd - 2) + 2
        for degree in range(odd, first, 2):
            parts = (factored(each, sphere.degrees(degree, alone=True)) for each in (polynomial, general))
            formula = total([part for part in parts if part != ZERO])
            yield _branch(prover, linear, degree, True, formula, lambda _: steps)
        yield _branch(prover, linear, first, False, general, lambda _: steps)


def _on_circle(kernel: Term) -> Iterator[DerivedBranch]:
    prover, sizes = Prover(), _sizes(kernel, in_monomials=False)
    spend(sum(_WAVE_WORK * (1 + wave.power) for wave in sizes))
    pairs = [(factored(x), circle.wave_term(wave)) for wave, x in sizes.items()]
    linear = _linear(prover, kernel, exactly(1), pairs)

    def parts(region: Region) -> list[Step]:
        degrees, steps = region["k"], []
        for wave in sizes:
            if follows(unequal(k, wave.frequency), region):
                steps.append(circle.off_resonance(wave))
            elif degrees.is_point:
                steps.append(circle.at_resonance(wave))
            else:
                raise Straddles(k)
        return steps

    def summed(region: Region) -> Term:
        values = zip(sizes.values(), map(value_of, parts(region)), strict=True)
        return factored(total([size * value for size, value in values]), region)

    def at(degree: int) -> Region:
        return circle.circle_at(exactly(degree))

    for odd in (0, 1):
        resonant = [wave.frequency for wave in sizes if wave.frequency % 2 == odd]
        first = max(resonant, default=odd - 2) + 2
        general = summed(circle.circle_at(every_other(first)))
        while first > 1 and is_evident(Judgement(equal(general, summed(at(first - 2))), at(first - 2))):
            first -= 2
        yield from (_branch(prover, linear, i, True, summed(at(i)), parts) for i in range(odd, first, 2))
        yield _branch(prover, linear, first, False, general, parts)


def series_parts(value: Term) -> tuple[Term, list[Term]] | None:
    """Of Σ μ_k N(d,k), or Σ μ_k N(d,k) P_k(cos φ): the eigenvalue, and φ if it is there."""
    factors = value.args[1].args if is_a(value, SERIES) else ()
    if not (factors and is_a(factors[0], EIGENVALUE)):
        return None
    return factors[0], [x for part in factors if is_a(part, ZONAL) for x in part.args[2].args]


def _kernel_step(prover: Prover, value: Term, region: Region) -> Step:
    """A named kernel at an angle."""
    name, angle, *frozen = value.args
    return prover.special(limit_kernel(value.with_args([name, theta, *frozen])), region, theta=angle)


def _series_step(prover: Prover, value: Term, at: list[Term], region: Region) -> Step:
    _, kernel, index, _ = value.args
    limits = limits_in(kernel)
    prover.learn(*limits)
    prover.by("algebra", Judgement(equal(kernel, explicit(kernel)), within(region, theta, ANGLES)), *limits)
    positive = Judgement(at_most(0, value), within(region.about(value.names), index, integers(0)))
    by_formulas(prover, positive, "no eigenvalue is negative")
    remark = "the kernel is a polynomial in θ, sin θ and cos θ, so continuous"
    summed = prover.lemma("expansion", region, value, explicit(kernel), *at, remark=remark)
    named = [_kernel_step(prover, part, region) for part in spectral_parts(value_of(summed))]
    total = substitute(explicit(kernel), {"theta": at[0] if at else ZERO})
    return prover.by(
        "algebra", Judgement(equal(summed.conclusion.fact.args[0], total), region), summed, *named
    )


def formula_step(prover: Prover, value: Term, region: Region) -> Step:
    """``value`` = its formula, for one of ``spectral_parts``. Raises Straddles if a degree has none."""
    if (series := series_parts(value)) is not None:
        return _series_step(prover, *series, region)
    if is_a(value, NAMED_KERNEL):
        return _kernel_step(prover, value, region)
    if is_a(value, MULTIPLICITY):
        dim, degree = value.args
        if degree == ZERO or follows(at_most(1, degree), region):
            return prover.lemma("harmonic_count", region, value, remark="count monomials")
        if not follows(equal(degree, 0), region):
            raise Straddles(degree)
        constants = prover.lemma("harmonic_count", region, MULTIPLICITY(dim, 0))
        return prover.by("algebra", Judgement(equal(value, 1), region), constants, remark="the constants")
    angle, kernel, degree, dim = value.args
    branches = general_term(kernel, 1 if follows(equal(dim, 1), region) else None) if angle == theta else None
    if branches is None:
        with suppress(Unproved):
            return prover.lemma("opposite_parity", region, value, remark="the kernel has the other parity")
        raise Unproved("no closed form could be derived for this kernel's eigenvalues")
    for branch in branches:
        if follows(both(*branch.degrees.conditions(degree)), region):
            if value == mu(kernel):
                return _on(prover, branch.step, region)
            return prover.special(branch.step, region, k=degree, d=dim)
    raise Straddles(degree)


def spectral_parts(fact: Term) -> list[Term]:
    """Its eigenvalues, multiplicities, their series and named kernels, outside any bound name's scope."""
    parts = subterms(fact, into_quantities=False)
    notions = EIGENVALUE, MULTIPLICITY, NAMED_KERNEL
    return [part for part in parts if any(is_a(part, notion) for notion in notions) or series_parts(part)]


def by_linearity(prover: Prover, goal: Judgement, remark: str = "") -> Step:
    """An equation between eigenvalues that holds because the kernels add up. Raises Unproved."""
    parts, dim = spectral_parts(goal.fact), 1 if follows(equal(d, 1), goal.region) else None
    require(len(parts) > 1 and all(is_a(x, EIGENVALUE) and x == mu(x.args[1]) for x in parts), "it is no sum")
    linear = (branch.linear for x in parts for branch in (general_term(x.args[1], dim) or ())[:1])
    return prover.by("algebra", goal, *(_on(prover, step, goal.region) for step in linear), remark=remark)


def by_formulas(prover: Prover, goal: Judgement, remark: str = "") -> Step:
    """A fact about eigenvalues and multiplicities: put in their formulas, branch by branch, and search."""

    def attempt(case: Judgement) -> Step:
        steps = [formula_step(prover, part, case.region) for part in spectral_parts(case.fact)]
        return prover.by("rewrite", case, *steps) if steps else prover.prove(case)

    return by_degrees(prover, goal, attempt, remark)
