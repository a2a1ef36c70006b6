"""Assert a claim in a test. This needs no plugin."""

from dataclasses import replace

from checks.execution.settings import Settings
from checks.model.claim import Claim
from checks.model.verdict import Verdict, weakest
from checks.output.results import ClaimResult
from checks.output.summary import explanation, labelled, outcome
from checks.run.runner import verify
from theory.errors import InputError


def assert_holds(
    claim: Claim, *, at_least: Verdict | str = Verdict.CONSISTENT, settings: Settings | None = None
) -> ClaimResult:
    """Raise AssertionError, with the counterexample, unless the verdict on the claim is strong enough."""
    __tracebackhide__ = True
    if not isinstance(claim, Claim):
        raise InputError(f"assert_holds takes one claim, not a {type(claim).__name__}")
    if at_least not in [verdict for verdict in Verdict if verdict.passes]:
        raise InputError(f"at_least is proved, certified or consistent, not {at_least!r}")
    settings = settings or Settings()
    result = verify(claims=[claim], settings=settings)[claim.id]
    result = replace(result, replay=f"checks.assert_holds(claim, settings=checks.{settings.as_python()})")
    require_pass(result, Verdict(at_least))
    return result


def require_pass(result: ClaimResult, at_least: Verdict = Verdict.CONSISTENT) -> None:
    __tracebackhide__ = True
    verdict = result.verdict
    if verdict is None or weakest(verdict, at_least) is not at_least:
        shortfall = f", not {at_least}" if verdict is not None and verdict.passes else ""
        heading = f"{result.id}: {outcome(result)}{shortfall}: {result.summary}"
        raise AssertionError(labelled(heading, list(explanation(result))))
