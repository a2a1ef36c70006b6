"""How fast the retained block may grow with the sample.

The row of the constant mode holds D errors of order n^(−1/2), so the operator norm is of order √(K/n),
while λ_K is of order K⁻². That suggests a ratio K^(5/2)/√n, which the experiment puts to the test.
"""

from fractions import Fraction

from checks.claims.sampling_rates import joined_slopes, sampled_errors
from checks.execution.context import Context
from checks.execution.settings import Budget
from checks.methods.rate import rate_within
from checks.model.evidence import Evidence
from checks.model.sources import OURS
from checks.model.untyped import UntypedClaim as Claim
from checks.model.verdict import Verdict
from checks.tails.statistics import Family

_POWERS = (Fraction(1, 6), Fraction(1, 5), Fraction(1, 4))
_DEGREES = (8, 12, 16)  # of one parity, since λ_K has a formula for each
_FIRST_SIZE = 256
_TRIALS = 2048
_MARGIN = 0.05


def _slopes(critical: Fraction, context: Context) -> Evidence:
    spectrum = Family("compressed", "relu-ntk", 1).eigenvalues(max(_DEGREES))
    parts = {}
    for power in _POWERS:
        errors = {}
        for K in _DEGREES:
            n = round(_FIRST_SIZE * Fraction(K, _DEGREES[0]) ** (1 / power))
            errors[n] = (
                sampled_errors("compressed-norm", {"n": n, "K": K}, context, trials=_TRIALS) / spectrum[K]
            )
        parts[f"a = {power}"] = rate_within(
            f"‖H − Λ^(n)‖/λ_K along K ∝ n^({power})",
            errors,
            float(power / critical - 1) / 2,
            context.alpha / len(_POWERS),
            margin=_MARGIN,
        )
    return joined_slopes(parts, "slopes ")


CLAIMS = (
    Claim(
        id="sampling.growing-block",
        title="The retained block may grow more slowly than n^(1/5)",
        text="Along K ∝ n^a, the mean of ‖H − Λ^(n)‖/λ_K in operator norm goes like n^((5a − 1)/2): "
        "it falls at a = 1/6, is level at a = 1/5, and grows at a = 1/4.",
        latex=r"\frac{\mathbb{E}\|H - \Lambda^{(n)}\|_{2}}{\lambda_K} \asymp \frac{K^{5/2}}{\sqrt{n}}",
        source=OURS,
        assumptions=(
            "relu-ntk on the circle, with n independent uniform angles",
            "K = 8, 12, 16 and n = 256 (K/8)^(1/a), so n ≤ 16,384; 2,048 trials each; slopes to within 0.05",
        ),
        notes=(
            "The thesis holds K fixed. This is an experiment on the stated range, not a theorem.",
            "Each measured slope is about 0.03 below the prediction, so a = 1/5 falls slightly here.",
            "The ratio itself is 70 to 145: the error is still far above λ_K.",
        ),
        statement=Fraction(1, 5),
        methods=[_slopes],
        twins={
            "up to n^(1/4), as for a single entry": Fraction(1, 4),
            "only up to n^(1/6), as D times the largest entry suggests": Fraction(1, 6),
        },
        expected=Verdict.CONSISTENT,
        budget=Budget.FULL,
    ),
)
