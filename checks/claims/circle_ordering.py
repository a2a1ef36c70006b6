"""The order of the eigenvalues on the circle, and how fast they fall."""

from dataclasses import replace

from checks.claims.circle import SPECTRUM
from checks.experiments.decay_curves import along_the_limit
from checks.methods.proof import PROOF
from checks.model.claim import Claim
from checks.model.sources import THESIS
from checks.model.verdict import Verdict
from theory.statements.kinds import Decay, Growth, all_of, relation
from theory.statements.notions import k, mu, named
from theory.statements.regions import every_other, exactly, integers, where
from theory.statements.variants import instead
from theory.terms.term import PI

KERNEL, FREQUENCIES = named("relu-ntk"), where(k=integers(0), d=exactly(1))
FALLS = Decay(mu(KERNEL), Growth.EQUIVALENT, 1 / (PI * k) ** 2, "k", FREQUENCIES)

ORDERING = Claim(
    id="circle.ordering",
    title="Higher frequencies have smaller eigenvalues",
    source=THESIS,
    statement=all_of(relation(mu(KERNEL), ">", mu(KERNEL, k + 1), region=FREQUENCIES), FALLS),
    methods=[PROOF],
    cross_checks=[along_the_limit],
    twins={
        "also without bias": instead("relu-ntk", "relu-ntk-nobias"),
        "even k decay like k⁻⁴": replace(
            FALLS, growth=Growth.ORDER, rate=k**-4, region=FREQUENCIES.with_domain("k", every_other(2))
        ),
    },
    assumptions=SPECTRUM.assumptions,
    expected=Verdict.PROVED,
)

CLAIMS = (ORDERING,)
