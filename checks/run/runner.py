"""Run claims under one false-alarm budget."""

import shlex
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from checks.execution.batches import BatchRunner
from checks.execution.cluster import cluster
from checks.execution.context import Context
from checks.execution.progress import tracked
from checks.execution.store import Store
from checks.model.claim import Claim
from checks.model.results import ClaimResult, Verification
from checks.model.settings import Settings
from checks.output.documents import versions
from checks.run.catalogue import builtin_claims, select
from checks.run.judge import judge
from theory.errors import InputError

# Built-in claims share alpha as if there were this many, so that selecting or adding one changes no other.
BUILTIN_SHARES = 100


def verify(
    *patterns: str,
    claims: str | Path | Claim | Sequence[Claim] | None = None,
    settings: Settings | None = None,
) -> Verification:
    """Test the built-in claims, a claim file's, or those given. Patterns select among them by id."""
    settings = settings or Settings()
    if not all(isinstance(pattern, str) for pattern in patterns):
        raise InputError("each pattern is a string of its own; claims that you made go in claims=")
    if claims is None:
        command = "checks verify {}".format
        return _run(builtin_claims(*patterns), settings, BUILTIN_SHARES, command)
    if isinstance(claims, str | Path):
        from checks.own.claim_files import load_claims

        own, path = load_claims(Path(claims)), shlex.quote(str(claims))
        return _run(
            select(own, patterns), settings, len(own), lambda id: f"checks verify {id} --claims {path}"
        )
    given = [claims] if isinstance(claims, Claim) else claims
    return _run(select(given, patterns), settings, len(given), None)


def run_claims(claims: Sequence[Claim], settings: Settings, *, replay: str) -> Verification:
    """Test claims that one command line, ``replay``, has described."""
    return _run(claims, settings, len(claims), lambda _: replay)


def _run(
    claims: Sequence[Claim], settings: Settings, shares: int, command: Callable[[str], str] | None
) -> Verification:
    from numerics.runtime.devices import resolve_device

    if not claims:
        raise InputError("give at least one claim")
    [(commonest, count)] = Counter(claim.id for claim in claims).most_common(1)
    if count > 1:
        raise InputError(f"{count} claims are called {commonest}: give each its own id=")
    device = resolve_device(settings.device).type
    store = None if settings.store is None else Store(Path(settings.store))

    with cluster(settings) as compute:
        runner = BatchRunner(compute, store)

        def result(claim: Claim) -> ClaimResult:
            if command is None:
                replay = f"checks.verify({claim.id!r}, claims=…, settings=checks.{settings.as_python()})"
            else:
                replay = shlex.join([*shlex.split(command(shlex.quote(claim.id))), *settings.arguments()])
            context = Context(claim.id, settings.alpha / shares, settings, runner)
            if store is None or claim.expected is None or command is None:
                return judge(claim, context, replay)
            return store.claim((replay, device), lambda: judge(claim, context, replay))

        results = [result(claim) for claim in tracked(claims, "claims", len(claims))]

    return Verification(
        claims=results,
        seed=settings.seed,
        device=device,
        budget=str(settings.budget),
        alpha=settings.alpha,
        versions=versions(),
    )
