"""A user's formula for eigenvalues: against enclosed values first, and then against the derived term."""

from contextlib import suppress
from dataclasses import dataclass, replace

import sympy
from sympy import Expr, Rational

from checks.execution.context import Context
from checks.methods.eigenvalues import derived_term, match_branches
from checks.methods.untyped_proof import Proof, symbolic
from checks.model.evidence import Evidence
from checks.model.verdict import Verdict
from checks.own.table import DIGITS, Entry, convention, tabulate
from theory.errors import Disproved, OutOfTime, Unproved
from theory.exact.closed_forms import closed_form
from theory.exact.general_term import Branch, GeneralTerm
from theory.kernels.kernel import Kernel
from theory.proofs.decide import is_positive
from theory.proofs.derivation import Derivation
from theory.proofs.lemmas import REFLECTION
from theory.relations.conditions import Condition, Requirement
from theory.relations.domains import Domain, describe
from theory.relations.prover import Prover
from theory.relations.values import told_apart
from theory.spectra.spectrum import MOST_DEGREE
from theory.symbols import d, j, k
from theory.worker import in_worker

_MOST_DIMS = 12


@dataclass(frozen=True)
class StatedEigenvalues:
    """μ_k is the formula, exactly or to ``digits`` digits. ``requirements`` say where it has a value."""

    kernel: Kernel
    formula: Expr
    requirements: tuple[Requirement, ...]
    degrees: Domain
    dims: Domain
    digits: int | None = None

    @property
    def range(self) -> str:
        return describe({k: self.degrees, d: self.dims})

    @property
    def dim(self) -> int | None:
        return int(self.dims.low) if self.dims.size == 1 else None

    def entries(self, context: Context) -> list[Entry]:
        """All of a range that is small enough, and otherwise its beginning."""
        degrees, dims = self.degrees, self.dims
        top = degrees.high if degrees.high <= MOST_DEGREE else degrees.low + context.pick(quick=40, full=200)
        steps = range(dims.size) if dims.size <= _MOST_DIMS else (0, 1, 2, 8)
        return tabulate(
            self.kernel,
            self.formula,
            range(degrees.low, min(top, MOST_DEGREE) + 1, degrees.step),
            [int(dims.low + dims.step * i) for i in steps],
        )


def branches(formula: Expr, degrees: Domain) -> tuple[Branch, ...]:
    """They cover the degrees, and any later ones of the same parity."""
    firsts = range(degrees.low, degrees.low + 2, degrees.step)
    if degrees.size == 1:
        return (Branch(firsts[0], formula, alone=True),)
    return tuple(Branch(first, formula) for first in firsts)


@symbolic
def eigenvalues_hold(statement: StatedEigenvalues, context: Context) -> Evidence:
    entries = statement.entries(context)
    wrong = next((entry for entry in entries if entry.differs(statement.digits)), None)
    if wrong is not None:
        return _refutation(statement, wrong, entries)
    if statement.digits is None and statement.kernel.expression is not None:
        with suppress(OutOfTime):
            proof = in_worker(Proof(_derive), statement, context, seconds=context.pick(quick=60, full=300))
            if proof.verdict is Verdict.PROVED:
                return proof

    digits = statement.digits or DIGITS
    doubtful = next((entry for entry in entries if not entry.agrees(digits)), None)
    if doubtful is not None:
        trouble = f"μ_k is not known to {digits} digits" if doubtful.stated.is_finite() else "it has no value"
        advice = f"{trouble} at k = {doubtful.degree}, d = {doubtful.dim}; narrow the range"
    elif not all(entry.spectrum.rigorous for entry in entries):
        advice = "it agrees with estimates of μ_k, but this kernel has no rigorous ones"
    elif len(entries) < statement.degrees.size * statement.dims.size:
        advice = f"right to {digits} digits up to k = {entries[-1].degree}, but no proof; give finite ranges"
    else:
        return Evidence("enclosure", Verdict.CERTIFIED, f"to {digits} digits, for {statement.range}")
    return Evidence("enclosure", Verdict.INCONCLUSIVE, advice)


def eigenvalue_twins(statement: StatedEigenvalues, context: Context) -> dict[str, StatedEigenvalues]:
    if all(entry.stated.contains(0) for entry in statement.entries(context)):
        return {"1e-6 in place of 0": replace(statement, formula=statement.formula + Rational(1, 10**6))}
    excess = 3 * Rational(10) ** (1 - (statement.digits or 7))
    return {
        f"larger by a share of {float(excess):.0e}": replace(
            statement, formula=statement.formula * (1 + excess)
        )
    }


def _derive(derivation: Derivation, statement: StatedEigenvalues) -> str:
    term = derived_term(statement.kernel.expression, statement.dim, derivation)
    start = len(derivation.steps)
    with suppress(Unproved, Disproved):  # it may fail only outside the stated range
        parts = [
            _reflected(statement.formula, part, derivation) for part, _ in _parts(term, statement.degrees)
        ]
        match_branches(term, parts, statement.dim, derivation)
        return f"for {statement.range}"
    del derivation.steps[start:]
    prover = Prover()
    if not prover.meets(statement.requirements, {k: statement.degrees, d: statement.dims}, 3):
        raise Unproved("the formula is not shown to have a value throughout")
    for part, degrees in _parts(term, statement.degrees):
        if not prover.shows(
            Condition(part.expression - statement.formula, "="), {k: degrees, d: statement.dims}, 2
        ):
            raise Unproved(f"could not show that {part.expression} is the stated formula")
    derivation.steps += prover.steps
    return f"for {statement.range}"


def _reflected(formula: Expr, part: Branch, derivation: Derivation) -> Branch:
    """The formula on the part's degrees, with no Γ whose argument falls towards the poles as k grows."""
    on_part = formula.xreplace({} if part.alone else part.where)
    falling = {
        each: sympy.pi / (sympy.sin(sympy.pi * x) * sympy.gamma(1 - x))
        for each in on_part.atoms(sympy.gamma)
        if (x := each.args[0].expand()).coeff(j).is_negative and (x.is_integer is False or is_positive(1 - x))
    }
    if falling:
        result = on_part.xreplace(falling).xreplace({j: (k - part.first) / 2})
        derivation.cite(REFLECTION, f"for {part.degrees}", sympy.Eq(formula, result, evaluate=False))
    return replace(part, expression=result if falling else formula)


def _parts(term: GeneralTerm, degrees: Domain) -> list[tuple[Branch, Domain]]:
    """The branches of the term that meet the degrees, each with those that it covers."""
    parts = [part for stated in branches(sympy.S.Zero, degrees) for part in term.within(stated)]
    return [
        (part, Domain(first, first if part.alone else degrees.high, False, False).integers(2, part.first % 2))
        for part in parts
        if (first := sympy.Integer(part.first)) <= degrees.high
    ]


def _refutation(statement: StatedEigenvalues, wrong: Entry, entries: list[Entry]) -> Evidence:
    true, stated = told_apart(wrong.true, wrong.stated)
    stated = "infinite" if wrong.pole else stated
    summary = f"at k = {wrong.degree}, d = {wrong.dim}, μ_k is {true}, not {stated}"
    if not wrong.spectrum.rigorous:
        return Evidence("enclosure", Verdict.INCONCLUSIVE, f"by an estimate that is not rigorous: {summary}")
    witness: dict[str, int | str] = {"k": wrong.degree, "d": wrong.dim, "derived": true, "stated": stated}
    details = {}
    if statement.digits is None and (reading := convention(entries)):
        details["convention"] = reading
    if term := closed_form(statement.kernel, dim=statement.dim):
        parts = (
            f"{sympy.factor(part.expression)} for {part.degrees}"
            for part, _ in _parts(term, statement.degrees)
        )
        details["formula"] = "; ".join(parts)
    remarks = {
        "convention": "On the degrees compared, the stated formula is {}.",
        "formula": "The right formula is {}.",
    }
    return Evidence(
        "enclosure",
        Verdict.REFUTED,
        summary,
        details,
        witness,
        remarks=[remarks[key].format(text) for key, text in details.items()],
    )
