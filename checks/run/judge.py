"""From a claim's methods, twins and correction to one verdict."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from checks.execution.context import Context
from checks.model.claim import Claim
from checks.model.evidence import Evidence
from checks.model.results import ClaimResult, CorrectionResult, TwinResult
from checks.model.settings import Budget
from checks.model.verdict import Verdict, weakest
from numerics.errors import InputError as NumericalInputError
from theory.errors import InputError
from theory.statements.kinds import Part

_log = logging.getLogger("checks")
_EXACT = (Verdict.PROVED, Verdict.CERTIFIED)


def judge(claim: Claim, context: Context, replay: str) -> ClaimResult:
    """``context.alpha`` is the claim's whole share. A crash is this claim's result, not the run's end."""
    blank = ClaimResult(**claim.record(), status="skipped", summary="needs --budget full", replay=replay)
    if claim.budget == Budget.FULL and context.settings.budget != Budget.FULL:
        return blank
    start = time.perf_counter()
    try:
        result = _test(claim, context, blank)
    except Exception as error:
        # Bad input is the user's to mend, and a full disk or lost cluster would fail every later claim too.
        bad_input = claim.expected is None and isinstance(error, InputError | NumericalInputError)
        if bad_input or isinstance(error, OSError):
            raise
        _log.debug("%s crashed", claim.id, exc_info=True)
        result = replace(blank, status="error", summary=f"{type(error).__name__}: {error}")
    return replace(result, seconds=round(time.perf_counter() - start, 3))


@dataclass(frozen=True)
class _Findings:
    """Of a claim's methods, and of the checks beside them, which never lend strength."""

    own: Sequence[Evidence]
    others: Sequence[Evidence]

    @property
    def evidence(self) -> list[Evidence]:
        return [*self.own, *self.others]

    @property
    def verdict(self) -> Verdict:
        return weakest(*(each.verdict for each in self.own))

    @property
    def decisive(self) -> Evidence:
        """Any refutation, or else the weakest of the methods."""
        return (_refutations(self.evidence) or [each for each in self.own if each.verdict is self.verdict])[0]

    @property
    def conflict(self) -> str | None:
        """A statement with every part proved cannot have a counterexample: one of our methods is wrong."""
        if self.verdict not in _EXACT or not (against := _refutations(self.others)):
            return None
        first = against[0]
        return f"{self.verdict} ({self.own[0].method}) and also refuted ({first.method}): {first.summary}"


def _test(claim: Claim, context: Context, blank: ClaimResult) -> ClaimResult:
    methods = (*claim.methods, *claim.cross_checks)
    tests = max(len(claim.pairs(methods, claim.parts(each))) for each in (claim.statement, claim.upheld))
    context = replace(context, alpha=(claim.level or context.alpha) / (tests + len(claim.self_checks)))

    def error(cause: str, evidence: Sequence[Evidence]) -> ClaimResult:
        return replace(blank, status="error", summary=cause, evidence=evidence)

    def examine(parts: Sequence[Part], beside: Sequence[Evidence] = ()) -> _Findings:
        own, others = (
            [method(part, context) for method, part in claim.pairs(each, parts)]
            for each in (claim.methods, claim.cross_checks)
        )
        return _Findings(own, [*others, *beside])

    checked = [check(context) for check in claim.self_checks]
    if failed := _refutations(checked):
        return error(f"our own computations disagree ({failed[0].method}): {failed[0].summary}", checked)

    findings = examine(claim.parts(claim.statement), checked)
    evidence, decisive = findings.evidence, findings.decisive
    if findings.conflict:
        return error(f"it is {findings.conflict}", evidence)
    verdict, summary = decisive.verdict, decisive.summary
    slack = next((each.slack for each in evidence if each.slack is not None), None)

    correction = None
    if claim.correction is not None and verdict is Verdict.REFUTED:
        support = examine(claim.parts(claim.correction.statement))
        if support.conflict:
            return error(f"its correction is {support.conflict}", support.evidence)
        best = support.decisive
        correction = CorrectionResult(
            claim.correction.text, claim.correction.latex, best.verdict, best.summary, support.evidence
        )
        if not best.verdict.passes:
            verdict, summary = Verdict.INCONCLUSIVE, f"its correction fails too: {best.summary}"

    variants = claim.twins(claim.statement, context) if callable(claim.twins) else claim.twins
    twins = []
    for name, variant in variants.items():
        found = examine(claim.altered(variant))
        if (own := found.verdict) in _EXACT:
            return error(f"the false twin “{name}” was {own}, so the prover or the twin is wrong", evidence)
        twins.append(_twin_result(name, found.evidence))
    # Twins show that a pass could have been a failure. A bare refutation needs no such proof of power.
    if verdict.passes or (verdict is Verdict.REFUTED and correction):
        if survivor := next((twin for twin in twins if not twin.rejected), None):
            verdict = Verdict.INCONCLUSIVE
            summary = f"the false twin “{survivor.name}” survived; a larger budget may settle it"
        elif not twins:
            verdict, summary = Verdict.INCONCLUSIVE, "no false twin shows that this test could have failed"

    return replace(
        blank,
        status="ran",
        verdict=verdict,
        summary=summary,
        evidence=evidence,
        twins=twins,
        correction=correction,
        counterexample=decisive.counterexample if verdict is Verdict.REFUTED else None,
        slack=slack,
        replay=(decisive.counterexample or {}).get("replay", blank.replay),
    )


def _refutations(evidence: Sequence[Evidence]) -> list[Evidence]:
    return [each for each in evidence if each.verdict is Verdict.REFUTED]


def _twin_result(name: str, evidence: Sequence[Evidence]) -> TwinResult:
    against = _refutations(evidence)
    methods = list(dict.fromkeys(each.method for each in against))
    return TwinResult(name, bool(against), methods, (against or evidence)[0].summary)
