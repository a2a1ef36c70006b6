"""Cao et al.'s network on the sphere S^d: its kernel and the kernel's eigenvalues."""

from sympy import Expr, Rational, S, cos, gamma, pi

from checks.methods.eigenvalues import Eigenvalues, derived_term, match_branches, prove_eigenvalues
from checks.methods.measured_eigenvalues import by_quadrature, on_random_points
from checks.methods.untyped_proof import Proof
from checks.model.sources import OURS, cao
from checks.model.untyped import UntypedClaim as Claim
from checks.model.verdict import Verdict
from theory.exact.general_term import Branch
from theory.proofs.derivation import Derivation
from theory.symbols import d, k, theta

NETWORK = "f = √m W₂σ(W₁x) with ReLU σ, W₁ ~ N(0, 2/m) and W₂ ~ N(0, 1/m); its kernel is ⟨∇f, ∇f⟩/m"
MEASURE = "inputs are uniform on S^d ⊂ R^(d+1), d ≥ 1, under the probability measure"

_step = (pi - theta) / (2 * pi)


def _spectra(dim: Expr, *, scale: int = 1) -> tuple[Eigenvalues, ...]:
    g = (gamma((dim + 1) / 2) * gamma((k - 1) / 2) / gamma((k + dim + 2) / 2)) ** 2 / (16 * pi**2)
    h = (gamma((dim + 1) / 2) * gamma(k / 2) / gamma((k + dim + 1) / 2)) ** 2 / (4 * pi**2)
    gates = k**2 + (dim - 1) * k + 1

    def unbiased(even: Expr, linear: int) -> tuple[Branch, ...]:
        return Branch(0, even * g), Branch(1, linear / (4 * (dim + 1)), alone=True), Branch(3, S.Zero)

    quarter, plain = Rational(1, 4), (gates + dim + 1) * g
    biased = (
        Branch(0, plain + quarter, alone=True),
        Branch(1, h + 1 / (2 * (dim + 1)), alone=True),
        Branch(2, plain),
        Branch(3, h),
    )
    return (
        Eigenvalues("arccos0", (Branch(0, quarter, alone=True), Branch(1, h), Branch(2, S.Zero))),
        Eigenvalues("arccos1", unbiased(scale * (dim + 1), scale)),
        Eigenvalues(cos(theta) * _step, unbiased(gates, 1)),
        Eigenvalues("relu-ntk-he", unbiased(gates + 2 * (dim + 1), 3)),
        Eigenvalues("relu-ntk-nobias", unbiased(gates + dim + 1, 2)),
        Eigenvalues("relu-ntk", biased),
    )


def _named(statements: tuple[Eigenvalues, ...]) -> list[Eigenvalues]:
    """tκ₁ is no network's kernel. It is measured as a part of the three that contain it."""
    return [statement for statement in statements if isinstance(statement.kernel, str)]


def _prove_spectra(derivation: Derivation, statements: tuple[Eigenvalues, ...]) -> str:
    for statement in statements:
        prove_eigenvalues(derivation, statement)
    for statement in statements:
        circle = derived_term(statement.kernel, 1, derivation)
        match_branches(circle, statement.branches, 1, derivation, label=f"{statement.kernel} on the circle: ")
    return f"{len(statements)} kernels, every k and d; d = 1 is the circle's"


SPECTRA = Claim(
    id="sphere.eigenvalues",
    title="The eigenvalues of the ReLU kernels, for every degree and dimension",
    text="Let g = [Γ((d+1)/2) Γ((k−1)/2) / Γ((k+d+2)/2)]²/(16π²). For even k, κ₂ has μ_k = (d+1)g and tκ₁ "
    "has (k²+(d−1)k+1)g; both have μ₁ = 1/(4(d+1)) and 0 at other odd k. κ₁ has μ₀ = 1/4, 0 at other even k, "
    "and [Γ((d+1)/2) Γ(k/2) / Γ((k+d+1)/2)]²/(4π²) at odd k. The tangent kernels have the sums of these, and "
    "d = 1 gives the circle's eigenvalues.",
    latex=r"\mu_k[t\kappa_1 + 2\kappa_2] = \frac{k^2+(d-1)k+2d+3}{16\pi^2}\left(\frac{\Gamma(\frac{d+1}{2})\,"
    r"\Gamma(\frac{k-1}{2})}{\Gamma(\frac{k+d+2}{2})}\right)^2 \quad (k \text{ even})",
    source=f"{OURS}, making exact the estimates of {cao('Theorem 4.3')}",
    assumptions=[MEASURE],
    statement=_spectra(d),
    methods=[Proof(_prove_spectra)],
    cross_checks=[
        lambda statements, context: by_quadrature(_named(statements), context),
        lambda statements, context: on_random_points(_named(statements), context),
    ],
    twins={"d + 1 for d": _spectra(d + 1), "Cho and Saul's factor 2 in κ₂": _spectra(d, scale=2)},
    expected=Verdict.PROVED,
)


def _prove_null(derivation: Derivation, statements: tuple[Eigenvalues, ...]) -> str:
    return "μ_k = 0 for " + "; ".join(prove_eigenvalues(derivation, statement) for statement in statements)


def _null(kernel: str, first: int) -> tuple[Eigenvalues, ...]:
    return (Eigenvalues(kernel, (Branch(first, S.Zero),)),)


NULL = Claim(
    id="sphere.null",
    title="Odd degrees from 3 on vanish",
    text="μ_k = 0 for every odd k ≥ 3, in every dimension.",
    latex=r"\mu_k = 0 \quad (k = 3, 5, 7, \dots)",
    source=cao("Theorem 4.3"),
    assumptions=[NETWORK, MEASURE],
    statement=_null("relu-ntk-he", 3),
    methods=[Proof(_prove_null)],
    cross_checks=[by_quadrature, on_random_points],
    twins={"k = 1 too": _null("relu-ntk-he", 1), "also with a bias": _null("relu-ntk", 3)},
    expected=Verdict.PROVED,
)

CLAIMS = (SPECTRA, NULL)
