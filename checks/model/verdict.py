from enum import StrEnum


class Verdict(StrEnum):
    """From the strongest support to the strongest objection."""

    PROVED = "proved"
    CERTIFIED = "certified"
    CONSISTENT = "consistent"
    INCONCLUSIVE = "inconclusive"
    REFUTED = "refuted"

    @property
    def passes(self) -> bool:
        return self not in (Verdict.INCONCLUSIVE, Verdict.REFUTED)


def weakest(*verdicts: Verdict) -> Verdict:
    """The verdict on a statement whose parts have these."""
    return max(verdicts, key=list(Verdict).index)
