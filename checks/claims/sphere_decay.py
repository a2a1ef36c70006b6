"""How the eigenvalues of Cao et al.'s kernel fall with the degree and with the dimension."""

from dataclasses import dataclass, replace

from sympy import Expr, S, factorial2, gamma, pi

from checks.claims.sphere import MEASURE, NETWORK
from checks.execution.context import Context
from checks.methods.agreement import agree
from checks.methods.decay import Decay, Relation, compare_rates, prove_decay
from checks.methods.eigenvalues import derived_term
from checks.methods.measured_eigenvalues import integrated, value
from checks.methods.untyped_proof import Proof
from checks.model.evidence import Evidence
from checks.model.figure import Plot, Series
from checks.model.sources import cao
from checks.model.untyped import UntypedClaim as Claim
from checks.model.untyped import UntypedCorrection as Correction
from checks.model.verdict import Verdict
from theory.errors import Disproved
from theory.exact.general_term import Branch
from theory.proofs.derivation import Derivation
from theory.symbols import d, k

_KERNEL = "relu-ntk-he"
_DIMS = (2, 4, 8, 16, 32, 64, 128)


def _measured(
    curves: dict[str, list[tuple[int, int]]], rate: Expr | None, axis: str, context: Context
) -> Evidence:
    """A limit cannot be measured, but the formula that it is taken of can: on curves of points (k, d)."""
    term, rows, series = derived_term(_KERNEL, None, Derivation()), {}, []
    points = [point for curve in curves.values() for point in curve]
    top = max(degree for degree, _ in points)
    spectra = {dim: integrated(_KERNEL, dim, top, context) for dim in {dim for _, dim in points}}
    for label, curve in curves.items():
        x = [degree if axis == "degree k" else dim for degree, dim in curve]
        measured = [float(spectra[dim][0][degree]) for degree, dim in curve]
        derived = [value(term.branch(degree).expression, degree, dim) for degree, dim in curve]
        series.append(Series(f"{label}, derived", x, derived, group=label))
        series.append(Series(f"{label}, torch", x, measured, "points", group=label))
        if rate is not None:
            rates = [value(rate, *point) for point in curve]
            series.append(Series(f"{label}, stated rate", x, rates, "dashed", group=label))
        for (degree, dim), found, exact in zip(curve, measured, derived, strict=True):
            rows[f"k = {degree}, d = {dim}"] = (found, exact, spectra[dim][1])
    figure = Plot(f"Eigenvalues against the {axis}", axis, "μ_k", series, log_x=True, log_y=True)
    return agree("E[κ P_k]", *zip(*rows.values(), strict=True), labels=list(rows), figures=[figure])


def _along_degrees(statement: Decay, context: Context) -> Evidence:
    curves = {f"d = {dim}": [(degree, dim) for degree in (2, 4, 8, 16, 32, 64)] for dim in (1, 2, 4)}
    return _measured(curves, statement.rates[0].expression, "degree k", context)


def _along_dimensions(statement: Decay, context: Context) -> Evidence:
    curves = {f"k = {degree}": [(degree, dim) for dim in _DIMS] for degree in (2, 4)}
    return _measured(curves, statement.rates[0].expression, "dimension d", context)


def _prove_rate(derivation: Derivation, statement: Decay) -> str:
    prove_decay(derivation, statement)
    return f"μ_k {statement.relation} {statement.rates[0].expression}"


def _in_degree(relation: Relation, rate: Expr) -> Decay:
    return Decay(_KERNEL, k, relation, (Branch(2, rate),))


def _in_dimension(relation: Relation, rate: Expr) -> Decay:
    return replace(_in_degree(relation, rate), variable=d)


_constant = 2 ** (d - 1) * gamma((d + 1) / 2) ** 2 / pi**2

DEGREE = Claim(
    id="sphere.decay.degree",
    title="Even eigenvalues fall like k^(−d−1)",
    text="For even k ≫ d, μ_k = Ω(k^(−d−1)). The rate is exact: k^(d+1) μ_k → 2^(d−1) Γ((d+1)/2)²/π².",
    latex=r"\lim_{k\to\infty,\ k\text{ even}} k^{d+1}\mu_k = \frac{2^{d-1}\,\Gamma(\frac{d+1}{2})^2}{\pi^2}",
    source=cao("Theorem 4.3"),
    assumptions=[NETWORK, MEASURE, "k ≫ d is read as k → ∞ at fixed d"],
    notes=["The source states the lower bound. The limit and its constant are ours."],
    statement=_in_degree(Relation.EQUIVALENT, _constant * k ** (-d - 1)),
    methods=[Proof(_prove_rate)],
    cross_checks=[_along_degrees],
    twins={
        "Ω(k^(−d)), the rate on S^(d−1)": _in_degree(Relation.AT_LEAST, k**-d),
        "twice the constant": _in_degree(Relation.EQUIVALENT, 2 * _constant * k ** (-d - 1)),
    },
    expected=Verdict.PROVED,
)

DIMENSION = Claim(
    id="sphere.decay.dimension",
    title="Even eigenvalues fall no faster than d^(−k+1)",
    text="For even k ≥ 2 and d ≫ k, μ_k = Ω(d^(−k+1)).",
    latex=r"\mu_k = \Omega(d^{-k+1}) \quad (k \text{ even},\ d \gg k)",
    source=cao("Theorem 4.3"),
    assumptions=[NETWORK, MEASURE, "d ≫ k is read as d → ∞ at fixed k"],
    notes=[
        "The stated rate is a factor d too large. The trace alone forbids it: μ_k N(d,k) ≤ 3/2, "
        "and N(d,k) ~ d^k/k!. No convention explains it: the source too uses the probability measure.",
    ],
    statement=_in_dimension(Relation.AT_LEAST, d ** (1 - k)),
    methods=[Proof(_prove_rate)],
    cross_checks=[_along_dimensions],
    correction=Correction(
        "For even k ≥ 2, d^k μ_k → ((k−3)!!)² (k+2)/(2π) as d → ∞, with (−1)!! = 1.",
        r"\lim_{d\to\infty} d^k\mu_k = \frac{((k-3)!!)^2\,(k+2)}{2\pi}",
        _in_dimension(Relation.EQUIVALENT, factorial2(k - 3) ** 2 * (k + 2) / (2 * pi) * d**-k),
    ),
    twins={
        "O(d^(−k−1))": _in_dimension(Relation.AT_MOST, d ** (-k - 1)),
        "the correction with (k−1)!!": _in_dimension(
            Relation.EQUIVALENT, factorial2(k - 1) ** 2 * (k + 2) / (2 * pi) * d**-k
        ),
    },
    expected=Verdict.REFUTED,
)


@dataclass(frozen=True)
class _Floors:
    """These degrees have a positive eigenvalue on every sphere; as d → ∞, just the ``uniform`` ones."""

    degrees: tuple[int, ...]
    uniform: tuple[int, ...]


def _prove_floors(derivation: Derivation, statement: _Floors) -> str:
    term = derived_term(_KERNEL, None, derivation)
    for degree in statement.degrees:
        if term.at(degree) == 0:
            raise Disproved(f"μ_{degree} is exactly 0", {"k": degree, "d": 1, "derived": "0"})
        derivation.positive(f"μ_{degree} is positive for every d", term.at(degree))
    limits = []
    for degree in statement.degrees:
        branch = Branch(degree, term.at(degree), alone=True)
        rate = (Relation.AT_LEAST, S.One) if degree in statement.uniform else (Relation.AT_MOST, 1 / d)
        limits.append(f"μ_{degree} ~ {compare_rates(branch, d, *rate, derivation)}")
    return f"positive for every d; as d grows, {', '.join(limits)}"


def _floors_along_dimensions(statement: _Floors, context: Context) -> Evidence:
    curves = {f"k = {degree}": [(degree, dim) for dim in (1, *_DIMS)] for degree in statement.degrees}
    return _measured(curves, None, "dimension d", context)


LEADING = Claim(
    id="sphere.leading",
    title="The first two eigenvalues are of order one",
    text="At fixed d, μ₀ and μ₁ are Ω(1): positive numbers that depend on d alone. "
    "As d grows, only μ₀ stays so: μ₁ = O(1/d).",
    latex=r"\mu_0,\ \mu_1 = \Omega(1) \quad (d \text{ fixed})",
    source=cao("Theorem 4.3"),
    assumptions=[NETWORK, MEASURE],
    notes=["The qualifier “at fixed d” and the limit of μ₀ are ours. μ₁ = 3/(4(d+1)) needs it."],
    statement=_Floors((0, 1), uniform=(0,)),
    methods=[Proof(_prove_floors)],
    cross_checks=[_floors_along_dimensions],
    twins={
        "μ₁ stays above a constant as d grows": _Floors((0, 1), uniform=(0, 1)),
        "μ₀ fades too": _Floors((0, 1), uniform=()),
        "μ₃ too, at fixed d": _Floors((0, 1, 3), uniform=(0,)),
    },
    expected=Verdict.PROVED,
)

CLAIMS = (DEGREE, DIMENSION, LEADING)
