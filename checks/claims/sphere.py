"""The ReLU kernels on the sphere S^d: a limit, their eigenvalues, and the expansion that they give."""

from checks.experiments.expansions import addition_theorem, partial_sums
from checks.methods.measured_eigenvalues import by_quadrature, on_random_points
from checks.methods.proof import PROOF
from checks.methods.tangent_kernel import ERROR, kernel_rate, mean_kernel, network_checks
from checks.model.claim import Claim
from checks.model.sources import OURS, cao
from checks.model.verdict import Verdict
from theory.statements.kinds import Eigenvalues, all_of, relation
from theory.statements.neurons import tends_to
from theory.statements.notions import MULTIPLICITY, d, expanded_at, k, mu, named, theta, trace
from theory.statements.regions import every_other, exactly, integers, reals, where
from theory.statements.variants import instead
from theory.terms.functions import cos, gamma, sin, sqrt
from theory.terms.term import ONE, PI, ZERO, Name, Number, binomial, substitute

NETWORK = "f = √m W₂σ(W₁x) with ReLU σ, W₁ ~ N(0, 2/m) and W₂ ~ N(0, 1/m); its kernel is ⟨∇f, ∇f⟩/m"
MEASURE = "inputs are uniform on S^d ⊂ R^(d+1), d ≥ 1, under the probability measure"

HE, BIASED, UNBIASED = named("relu-ntk-he"), named("relu-ntk"), named("relu-ntk-nobias")
STEP, RAMP, GATED = named("arccos0"), named("arccos1"), cos(theta) * (PI - theta) / (2 * PI)

_SPHERES, _phi = integers(1), Name("phi")
_ALL, _ZERO, _ONE = (where(k=degrees, d=_SPHERES) for degrees in (integers(0), exactly(0), exactly(1)))
_EVEN, _ODD, _EVEN_FROM_2, _ODD_FROM_3 = (where(k=every_other(first), d=_SPHERES) for first in range(4))
_g = (gamma((d + 1) / 2) * gamma((k - 1) / 2) / gamma((k + d + 2) / 2)) ** 2
_h = (gamma((d + 1) / 2) * gamma(k / 2) / gamma((k + d + 1) / 2)) ** 2 / (4 * PI**2)
_he = (k**2 + (d - 1) * k + 2 * d + 3) / (16 * PI**2) * _g
_ramp = (d + 1) / (16 * PI**2) * _g
_unbiased = (k**2 + (d - 1) * k + d + 2) / (16 * PI**2) * _g

_kappa1 = (PI - theta) / (2 * PI)
_kappa2 = (sin(theta) + (PI - theta) * cos(theta)) / (2 * PI)

KERNEL = Claim(
    id="sphere.kernel",
    title="The limiting tangent kernel under He initialisation",
    source=cao("Eqs. 3.1–3.3"),
    assumptions=[
        NETWORK,
        "inputs have length 1",
        ERROR,
    ],
    notes=["These equations of the source give the limit. The error at width m is our addition."],
    statement=tends_to("relu-ntk-he", cos(theta) * _kappa1 + 2 * _kappa2, on_diagonal=sqrt(29) / 2),
    methods=[PROOF],
    cross_checks=[mean_kernel, kernel_rate],
    self_checks=network_checks("relu-ntk-he"),
    twins={
        "no factor 2 from He's variance": instead(2 * _kappa2, _kappa2),
        "a factor 2 on both layers": instead(cos(theta) * _kappa1, 2 * cos(theta) * _kappa1),
    },
    expected=Verdict.PROVED,
)

SPECTRA = Claim(
    id="sphere.eigenvalues",
    title="The eigenvalues of the ReLU kernels, for every degree and dimension",
    source=f"{OURS}, making exact the estimates of {cao('Theorem 4.3')}",
    assumptions=[MEASURE],
    notes=[
        "arccos0 is κ₁ and arccos1 is κ₂. The tangent kernels are sums of these and tκ₁.",
        "The last two parts say that d = 1 gives the circle's eigenvalues, which are derived another way.",
    ],
    statement=all_of(
        Eigenvalues(HE, _he, _EVEN),
        Eigenvalues(STEP, ONE / 4, _ZERO),
        Eigenvalues(STEP, ZERO, _EVEN_FROM_2),
        Eigenvalues(STEP, _h, _ODD),
        Eigenvalues(RAMP, _ramp, _EVEN),
        Eigenvalues(GATED, (k**2 + (d - 1) * k + 1) / (16 * PI**2) * _g, _EVEN),
        relation(mu(RAMP), "=", mu(GATED), "=", 1 / (4 * (d + 1)), region=_ONE),
        relation(mu(RAMP), "=", mu(GATED), "=", 0, region=_ODD_FROM_3),
        relation(mu(HE), "=", mu(GATED) + 2 * mu(RAMP), region=_ALL),
        relation(mu(BIASED), "=", mu(UNBIASED) + mu(STEP), "=", mu(GATED) + mu(RAMP) + mu(STEP), region=_ALL),
        Eigenvalues(UNBIASED, _unbiased, where(k=every_other(0), d=exactly(1))),
        Eigenvalues(STEP, _h, where(k=every_other(1), d=exactly(1))),
    ),
    methods=[PROOF],
    cross_checks=[by_quadrature, on_random_points],
    twins={
        "d + 1 for d": Eigenvalues(HE, substitute(_he, {"d": d + 1}), _EVEN),
        "Cho and Saul's factor 2 in κ₂": instead(_ramp, 2 * _ramp),
    },
    expected=Verdict.PROVED,
)

NULL = Claim(
    id="sphere.null",
    title="Odd degrees from 3 on vanish",
    source=cao("Theorem 4.3"),
    assumptions=[NETWORK, MEASURE],
    statement=Eigenvalues(HE, ZERO, _ODD_FROM_3),
    methods=[PROOF],
    cross_checks=[by_quadrature, on_random_points],
    twins={"k = 1 too": instead(_ODD_FROM_3, _ODD), "also with a bias": instead(HE, BIASED)},
    expected=Verdict.PROVED,
)

_count = (2 * k + d - 1) / k * binomial(k + d - 2, d - 1)

MERCER = Claim(
    id="sphere.mercer",
    title="The kernel is the sum of its expansion in harmonics",
    source=cao("Theorem 4.3"),
    assumptions=[NETWORK, MEASURE],
    notes=["The addition theorem, Σ Y(x) Y(x′) = N(d,k) P_k(t), is a lemma: measured here, not derived."],
    statement=all_of(
        relation(trace(HE), "=", substitute(HE, {"theta": 0}), "=", Number(3) / 2, region=where(d=_SPHERES)),
        relation(
            substitute(HE, {"theta": _phi}),
            "=",
            expanded_at(HE, _phi),
            region=where(phi=reals(0, PI), d=_SPHERES),
        ),
        relation(MULTIPLICITY(d, k), "=", _count, region=where(k=integers(1), d=_SPHERES)),
        relation(MULTIPLICITY(d, k), "=", 1, region=_ZERO),
    ),
    methods=[PROOF],
    cross_checks=[addition_theorem, partial_sums],
    twins={
        "the multiplicity on S^(d+1)": instead(_count, substitute(_count, {"d": d + 1})),
        "the sum is 1": instead(Number(3) / 2, 1),
    },
    expected=Verdict.PROVED,
)

CLAIMS = (KERNEL, SPECTRA, NULL, MERCER)
