"""Sampled spectra against the operator's, where only measurements speak."""

from fractions import Fraction

from checks.execution.settings import Budget
from checks.experiments import sampled_spectra as spectra
from checks.methods.measured import by_intervals, by_slopes
from checks.model.claim import Claim
from checks.model.sources import OURS
from checks.model.verdict import Verdict
from theory.statements.kinds import Decay, Growth, Mean, all_of
from theory.statements.notions import MULTIPLICITY, K, d, k, mu, n, named
from theory.statements.regions import exactly, one_of, where
from theory.statements.variants import instead
from theory.terms.term import Name, Number

a, kernel = Name("a"), Name("kernel")

LIMIT = spectra.listed_spectrum(k, MULTIPLICITY(d, k), kernel, d)
DISTANCE = spectra.squared_distance(spectra.sample_spectrum(kernel, d, n), LIMIT)
VARIANCE = spectra.trace(kernel) ** 2 - spectra.squared_norm(LIMIT)
SIZES = one_of(16, 64, 256)

SPECTRUM = Claim(
    id="sampling.spectrum",
    title="Sampled eigenvalues approach μ_k, each N(d,k) times",
    source=OURS,
    statement=all_of(
        Mean(DISTANCE, "≤", VARIANCE / n, where(kernel=one_of("relu-ntk"), d=one_of(1, 4), n=SIZES)),
        Mean(DISTANCE, "≤", VARIANCE / n, where(kernel=one_of("relu-ntk-he"), d=one_of(2), n=SIZES)),
    ),
    methods=[by_intervals],
    cross_checks=[spectra.squares_have_their_mean],
    self_checks=[spectra.solvers_agree],
    twins={
        "each eigenvalue once": instead(MULTIPLICITY(d, k), 1),
        "d + 1 for d": instead(LIMIT, spectra.listed_spectrum(k, MULTIPLICITY(d + 1, k), kernel, d + 1)),
        "n⁻² for n⁻¹": instead(VARIANCE / n, VARIANCE / n**2),
    },
    assumptions=[
        "n independent uniform points of S^d, and a positive definite kernel. n = 256 needs the full budget.",
        "λ̂ lists the eigenvalues of K/n, and (μ_k × N) lists each μ_k N times. Both are sorted, and padded "
        "with zeros.",
    ],
    notes=[
        "Sorted eigenvalues are biased, so no single one is compared with its limit. The bound is "
        "the Hoffman–Wielandt inequality, applied to a mean of n rank-one operators."
    ],
    expected=Verdict.CONSISTENT,
)

GROWING_BLOCK = Claim(
    id="sampling.growing-block",
    title="The retained block may grow more slowly than n^(1/5)",
    source=OURS,
    statement=Decay(
        spectra.compressed_norm(K, n) / mu(named("relu-ntk"), K, 1),
        Growth.ORDER,
        n ** ((5 * a - 1) / 2),
        "n",
        where(
            a=one_of(Fraction(1, 6), Fraction(1, 5), Fraction(1, 4)),
            n=one_of(256, 256 * Number("1.5") ** (1 / a), 256 * 2 ** (1 / a)),
            K=exactly(8 * (n / 256) ** a),
        ),
        margin=Number("0.05"),
    ),
    methods=[by_slopes],
    twins={
        "up to n^(1/4), as for a single entry": instead(5 * a, 4 * a),
        "only up to n^(1/6), as D times the largest entry suggests": instead(5 * a, 6 * a),
    },
    assumptions=[
        "relu-ntk on the circle, with n independent uniform angles, and the operator norm",
        "So K = 8, 12, 16, of one parity, and n ≤ 16,384, with 2,048 trials each",
    ],
    notes=[
        "The thesis holds K fixed. This is an experiment on the stated range, not a theorem.",
        "The row of the constant mode holds D errors of order n^(−1/2), and μ_K is of order K⁻². That "
        "suggests the ratio K^(5/2)/√n: it falls at a = 1/6, is level at a = 1/5, and grows at a = 1/4.",
        "Each measured slope is about 0.03 below the prediction, so a = 1/5 falls slightly here.",
        "The ratio itself is 70 to 145: the error is still far above μ_K.",
    ],
    expected=Verdict.CONSISTENT,
    budget=Budget.FULL,
)

CLAIMS = (SPECTRUM, GROWING_BLOCK)
