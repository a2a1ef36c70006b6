"""Results as they are handed to a program: records that show themselves in a console and a notebook."""

from collections.abc import Sequence
from dataclasses import dataclass

from checks.model.results import ClaimRecord, RunRecord
from checks.output.summary import as_text


@dataclass(frozen=True, kw_only=True)
class ClaimResult(ClaimRecord):
    """``verdict`` is None unless the claim ran."""

    def _repr_html_(self) -> str:
        from checks.output.html import notebook_claim

        return notebook_claim(self)


@dataclass(frozen=True, kw_only=True)
class Verification(RunRecord):
    """The claims of a run, in order, or by id: ``run["circle.kernel"]``."""

    claims: Sequence[ClaimResult]

    def __getitem__(self, claim_id: str) -> ClaimResult:
        return {claim.id: claim for claim in self.claims}[claim_id]

    def __str__(self) -> str:
        return as_text(self)

    def _repr_html_(self) -> str:
        from checks.output.html import notebook_verification

        return notebook_verification(self)
