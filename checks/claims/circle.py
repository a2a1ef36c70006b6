"""The kernel and the eigenvalues of the thesis's network on the circle, at infinite width."""

from checks.experiments.expansions import partial_sums
from checks.methods.measured_eigenvalues import on_grid
from checks.methods.proof import PROOF
from checks.methods.tangent_kernel import ERROR, kernel_rate, mean_kernel, network_checks
from checks.model.claim import Claim
from checks.model.sources import THESIS
from checks.model.verdict import Verdict
from theory.statements.kinds import Eigenvalues, all_of, relation
from theory.statements.neurons import tends_to
from theory.statements.notions import k, mu, named, theta, trace
from theory.statements.regions import every_other, exactly, where
from theory.statements.variants import instead
from theory.terms.functions import cos, sin, sqrt
from theory.terms.term import HALF, ONE, PI, ZERO, Number

_NETWORK = "f = m^(−1/2) Σ a σ(w·x + b) with ReLU σ, a and w standard normal, b = 0 at the start, all trained"
_MEASURE = "inputs are uniform on the circle, under the probability measure"

BIASED, UNBIASED = named("relu-ntk"), named("relu-ntk-nobias")
_CIRCLE = exactly(1)
EVEN, ODD = (where(k=every_other(first), d=_CIRCLE) for first in (2, 3))

_without_bias = sin(theta) + 2 * (PI - theta) * cos(theta)

KERNEL = Claim(
    id="circle.kernel",
    title="The limiting tangent kernel on the circle",
    source=THESIS,
    assumptions=[
        _NETWORK,
        "inputs have length 1",
        ERROR,
    ],
    notes=["The exact error at width m, from which the rate is read, is ours. At θ = π it is 0."],
    statement=tends_to("relu-ntk", (_without_bias + (PI - theta)) / (2 * PI), on_diagonal=sqrt(29) / 2),
    methods=[PROOF],
    cross_checks=[mean_kernel, kernel_rate],
    self_checks=network_checks("relu-ntk"),
    twins={
        "a bias that starts at 0 adds nothing": instead(_without_bias + (PI - theta), _without_bias),
        "rate 1/m": instead(-HALF, -1),
    },
    expected=Verdict.PROVED,
)

SPECTRUM = Claim(
    id="circle.eigenvalues",
    title="Fourier modes are the eigenfunctions, with explicit eigenvalues",
    source=THESIS,
    assumptions=[_NETWORK, _MEASURE],
    notes=[
        "μ_k is the eigenvalue of cos kφ and of sin kφ, so the sum, which is Θ(0), counts each k ≥ 1 twice."
    ],
    statement=all_of(
        Eigenvalues(BIASED, (k**2 + 3) / (PI**2 * (k**2 - 1) ** 2), EVEN),
        Eigenvalues(BIASED, 1 / (PI**2 * k**2), ODD),
        Eigenvalues(BIASED, ONE / 4 + 3 / PI**2, where(k=exactly(0), d=_CIRCLE)),
        Eigenvalues(BIASED, ONE / 4 + 1 / PI**2, where(k=exactly(1), d=_CIRCLE)),
        relation(trace(BIASED), "=", Number(3) / 2, region=where(d=_CIRCLE)),
    ),
    methods=[PROOF],
    cross_checks=[on_grid, partial_sums],
    twins={"k² + 1 for k² + 3": instead(k**2 + 3, k**2 + 1), "the sum is 1": instead(Number(3) / 2, 1)},
    expected=Verdict.PROVED,
)

NULL = Claim(
    id="circle.nobias.null",
    title="Without bias, odd frequencies from 3 on vanish",
    source=THESIS,
    assumptions=["the network of circle.kernel, without b", _MEASURE],
    statement=Eigenvalues(UNBIASED, ZERO, ODD),
    methods=[PROOF],
    cross_checks=[on_grid],
    twins={
        "k = 1 too": instead(every_other(3), every_other(1)),
        "also with a bias that starts at 0": instead(UNBIASED, BIASED),
    },
    expected=Verdict.PROVED,
)

UNCHANGED = Claim(
    id="circle.nobias.even",
    title="The bias leaves even frequencies from 2 on unchanged",
    source=THESIS,
    assumptions=[_NETWORK, _MEASURE],
    notes=[
        "The source's summary says this of all even frequencies. It needs k ≥ 2: the bias adds 1/4 to μ₀."
    ],
    statement=relation(mu(BIASED), "=", mu(UNBIASED), region=EVEN),
    methods=[PROOF],
    cross_checks=[on_grid],
    twins={"k = 0 too": instead(every_other(2), every_other(0)), "odd k ≥ 3 instead": instead(EVEN, ODD)},
    expected=Verdict.PROVED,
)

CLAIMS = (KERNEL, SPECTRUM, NULL, UNCHANGED)
