"""How the eigenvalues of Cao et al.'s kernel fall with degree and dimension, and what lies below a cut."""

from dataclasses import replace

from checks.claims.sphere import MEASURE, NETWORK
from checks.experiments.decay_curves import along_the_equivalent, along_the_limit, on_harmonics
from checks.methods.proof import PROOF
from checks.model.claim import Claim, Correction
from checks.model.sources import cao
from checks.model.verdict import Verdict
from theory.statements.eigenspaces import BASIS, COEFFICIENT
from theory.statements.kinds import Decay, Growth, all_of, relation
from theory.statements.notions import MULTIPLICITY, SUM, d, k, mu, named
from theory.statements.regions import every_other, integers, where
from theory.statements.variants import instead
from theory.terms.facts import equal
from theory.terms.functions import factorial, factorial2, gamma, sqrt
from theory.terms.term import ONE, PI, Name

i, j = Name("i"), Name("j")

KERNEL, SPHERES, EVEN = named("relu-ntk-he"), where(d=integers(1)), where(k=every_other(2), d=integers(1))
CONSTANT = 2 ** (d - 1) * gamma((d + 1) / 2) ** 2 / PI**2
IN_DEGREE = Decay(mu(KERNEL), Growth.AT_LEAST, k ** (-d - 1), "k", EVEN)

DEGREE = Claim(
    id="sphere.decay.degree",
    title="Even eigenvalues fall like k^(−d−1)",
    source=cao("Theorem 4.3"),
    statement=all_of(IN_DEGREE, replace(IN_DEGREE, growth=Growth.EQUIVALENT, rate=CONSTANT * IN_DEGREE.rate)),
    methods=[PROOF],
    cross_checks=[along_the_equivalent],
    twins={
        "Ω(k^(−d)), the rate on S^(d−1)": replace(IN_DEGREE, rate=k**-d),
        "twice the constant": instead(2 ** (d - 1), 2**d),
    },
    assumptions=[NETWORK, MEASURE, "k ≫ d is read as k → ∞ at fixed d"],
    notes=["The source states the lower bound. The limit and its constant are ours."],
    expected=Verdict.PROVED,
)

IN_DIMENSION = Decay(mu(KERNEL), Growth.AT_LEAST, d ** (1 - k), "d", EVEN)
EXACT_RATE = factorial2(k - 3) ** 2 * (k + 2) / (2 * PI) * d**-k

DIMENSION = Claim(
    id="sphere.decay.dimension",
    title="Even eigenvalues fall no faster than d^(−k+1)",
    source=cao("Theorem 4.3"),
    statement=IN_DIMENSION,
    methods=[PROOF],
    cross_checks=[along_the_limit],
    correction=Correction(replace(IN_DIMENSION, growth=Growth.EQUIVALENT, rate=EXACT_RATE)),
    twins={
        "O(d^(−k−1))": replace(IN_DIMENSION, growth=Growth.AT_MOST, rate=d ** (-k - 1)),
        "the correction with (k−1)!!": instead(k - 3, k - 1),
    },
    assumptions=[NETWORK, MEASURE, "d ≫ k is read as d → ∞ at fixed k", "(−1)!! = 1"],
    notes=[
        "The stated rate is a factor d too large. The trace alone forbids it: μ_k N(d,k) ≤ 3/2, "
        "and N(d,k) ~ d^k/k!. No convention explains it: the source too uses the probability measure.",
    ],
    expected=Verdict.REFUTED,
)

STAYS = Decay(mu(KERNEL, 0), Growth.AT_LEAST, ONE, "d", SPHERES)
FADES = Decay(mu(KERNEL, 1), Growth.AT_MOST, 1 / d, "d", SPHERES)

LEADING = Claim(
    id="sphere.leading",
    title="The first two eigenvalues are of order one",
    source=cao("Theorem 4.3"),
    statement=all_of(*(relation(mu(KERNEL, low), ">", 0, region=SPHERES) for low in (0, 1)), STAYS, FADES),
    methods=[PROOF],
    cross_checks=[along_the_limit],
    twins={
        "μ₁ stays above a constant as d grows": replace(STAYS, quantity=FADES.quantity),
        "μ₀ fades too": replace(FADES, quantity=STAYS.quantity),
        "μ₃ too, at fixed d": relation(mu(KERNEL, 3), ">", 0, region=SPHERES),
    },
    assumptions=[NETWORK, MEASURE],
    notes=[
        "The source says that both are Ω(1), which at fixed d means positive. That qualifier and the limit "
        "of μ₀ are ours. μ₁ = 3/(4(d+1)) needs it."
    ],
    expected=Verdict.PROVED,
)

N, Y, DEGREES = MULTIPLICITY(d, k), BASIS(d, k, i), where(k=integers(0), d=integers(1))
COUNT = SUM(j, MULTIPLICITY(d, j), 0, k - 1)
GROWS = Decay(
    COUNT, Growth.EQUIVALENT, d ** (k - 1) / factorial(k - 1), "d", where(k=integers(1), d=integers(1))
)
HARMONIC, UNIT = SUM(i, COEFFICIENT(i) * Y, 1, N), DEGREES.given(equal(SUM(i, COEFFICIENT(i) ** 2, 1, N), 1))

RANK = Claim(
    id="sphere.rank",
    title="Low degrees span a space of dimension about d^(k−1)",
    source=cao("Remark 4.8"),
    statement=all_of(
        replace(GROWS, growth=Growth.AT_LEAST, rate=d ** (k - 1)),
        GROWS,
        relation(abs(HARMONIC), "≤", sqrt(N), region=UNIT),
        relation(SUM(i, (Y / sqrt(N)) ** 2, 1, N), "=", 1, region=DEGREES),
        relation(SUM(i, Y / sqrt(N) * Y, 1, N), "=", sqrt(N), region=DEGREES),
    ),
    methods=[PROOF],
    cross_checks=[along_the_equivalent, on_harmonics],
    twins={
        "r_k ~ d^k/k!, counting degree k too": replace(GROWS, rate=d**k / factorial(k)),
        "|Y| ≤ 1, as for P_k": relation(abs(HARMONIC), "≤", 1, region=UNIT),
    },
    assumptions=[
        MEASURE,
        "The Y_(d,k,i) are any orthonormal basis of degree k, and x is any point. So Σ c_i Y_(d,k,i) is any "
        "harmonic of mean square 1, and c_i = Y_(d,k,i)(x)/√N attains the bound.",
    ],
    notes=["The source states the two bounds. The constant, and that both are sharp, are our additions."],
    expected=Verdict.PROVED,
)

CLAIMS = (DEGREE, DIMENSION, LEADING, RANK)
