"""The eigenspaces on the sphere: how many harmonics there are, how large they get, and what they sum to."""

import sys
from dataclasses import dataclass, replace

import numpy as np
from sympy import Expr, Rational, S, binomial

from checks.claims.sphere import MEASURE, NETWORK
from checks.execution.context import Context
from checks.methods.agreement import agree
from checks.methods.eigenvalues import derived_term, match_branches
from checks.methods.measured_eigenvalues import torch_kernel, value
from checks.methods.untyped_proof import Proof
from checks.model.evidence import Evidence
from checks.model.figure import Plot, Series
from checks.model.sources import cao
from checks.model.untyped import UntypedClaim as Claim
from checks.model.verdict import Verdict
from theory.arithmetic.multiplicity import multiplicity
from theory.exact.counting import general_multiplicity
from theory.exact.general_term import Branch, GeneralTerm
from theory.exact.mercer import trace
from theory.kernels.two_layer import derive_kernel
from theory.proofs.derivation import Derivation
from theory.symbols import d, k

_KERNEL = "relu-ntk-he"
_DIMS, _TOP, _POINTS = (1, 2, 3, 5), 4, 12
_EPSILON = sys.float_info.epsilon


def _zonal_sums(dim: int, context: Context) -> tuple[np.ndarray, np.ndarray]:
    """Σ Y(x) Y(x′) over the harmonics of each degree, and P_k(⟨x, x′⟩), both as [degree, x, x′]."""
    from numerics.spheres.harmonics import gegenbauer, spherical_harmonics
    from numerics.spheres.samples import sphere_points

    points = sphere_points(context.stream(f"d = {dim}"), _POINTS, dim=dim)
    sizes = [multiplicity(dim, degree) for degree in range(_TOP + 1)]
    blocks = spherical_harmonics(points, _TOP).split(sizes, dim=1)
    sums = np.stack([(block @ block.mT).cpu().numpy() for block in blocks])
    return sums, gegenbauer(points @ points.mT, dim, _TOP).movedim(-1, 0).cpu().numpy()


def _rounding(dim: int, degree: int) -> float:
    """Of such a sum, whose size is N: N terms, each from d recurrences whose error grows like k²."""
    count = multiplicity(dim, degree)
    return 8 * count * (count + dim * (degree + 1) ** 2) * _EPSILON


@dataclass(frozen=True)
class _Expansion:
    multiplicity: Expr  # for k ≥ 1
    total: Expr

    @property
    def counts(self) -> GeneralTerm:
        return GeneralTerm((Branch(0, S.One, alone=True), *(Branch(i, self.multiplicity) for i in (1, 2))))


def _prove_expansion(derivation: Derivation, statement: _Expansion) -> str:
    match_branches(
        general_multiplicity(derivation), statement.counts.branches, None, derivation, label="N(d,k): "
    )
    term = derived_term(_KERNEL, None, derivation)
    total = trace(derive_kernel(_KERNEL, derivation), term, derivation)
    derivation.conclude("the eigenvalues have the stated sum", total, statement.total)
    return f"Σ μ_k N(d,k) = {total} for every d"


def _addition_theorem(statement: _Expansion, context: Context) -> Evidence:
    rows = {}
    for dim in _DIMS:
        for degree, (total, zonal) in enumerate(zip(*_zonal_sums(dim, context), strict=True)):
            count = value(statement.counts.branch(degree).expression, degree, dim)
            rows[f"k = {degree}, d = {dim}"] = (
                np.abs(total - count * zonal).max(),
                0,
                _rounding(dim, degree),
            )
    return agree("Σ Y(x) Y(x′) − N P_k", *zip(*rows.values(), strict=True), labels=list(rows))


def _partial_sums(statement: _Expansion, context: Context) -> Evidence:
    """|P_k| ≤ 1 and μ_k ≥ 0, so a partial sum misses the kernel by no more than it misses the trace."""
    import torch

    from numerics.spheres.harmonics import gegenbauer

    term, top, series = derived_term(_KERNEL, None, Derivation()), 40, []
    rows: dict[str, tuple[float, float]] = {}
    angles = torch.linspace(0, np.pi, 33, dtype=torch.float64, device=context.stream("angles").device)
    kernel = torch_kernel(_KERNEL).function(angles).cpu().numpy()
    for dim in (1, 2, 9):
        shares = np.array(
            [value(term.branch(i).expression, i, dim) * multiplicity(dim, i) for i in range(top + 1)]
        )
        partial = np.cumsum(gegenbauer(angles.cos(), dim, top).cpu().numpy() * shares, axis=1)
        misses = np.abs(kernel[:, None] - partial).max(axis=0)
        tails = float(statement.total) - np.cumsum(shares)
        rows |= {f"d = {dim}, K = {i}": (misses[i], tails[i]) for i in range(top + 1)}
        degrees, label = list(range(2, top + 1, 2)), f"d = {dim}"
        series.append(Series(f"{label}, the trace left out", degrees, tails[degrees].tolist(), group=label))
        series.append(Series(f"{label}, torch", degrees, misses[degrees].tolist(), "points", group=label))
    figure = Plot(
        "The expansion converges uniformly", "top degree K", "largest error", series, log_x=True, log_y=True
    )
    measured, stated = zip(*rows.values(), strict=True)
    rounding = 8 * top**2 * _EPSILON * kernel.max()
    return agree("the partial sum's error", measured, stated, rounding, labels=list(rows), figures=[figure])


_expansion = _Expansion((2 * k + d - 1) / k * binomial(k + d - 2, d - 1), Rational(3, 2))

MERCER = Claim(
    id="sphere.mercer",
    title="The kernel is the sum of its expansion in harmonics",
    text="Degree k ≥ 1 has N(d,k) = (2k+d−1)/k · C(k+d−2, d−1) harmonics, and N(d,0) = 1. The kernel is "
    "Σ μ_k N(d,k) P_k(t), so Σ μ_k N(d,k) = κ(1) = 3/2.",
    latex=r"\kappa(t) = \sum_{k\ge0} \mu_k N(d,k) P_k(t),\qquad N(d,k) = \frac{2k+d-1}{k}\binom{k+d-2}{d-1}",
    source=cao("Theorem 4.3"),
    assumptions=[NETWORK, MEASURE],
    notes=["The addition theorem, Σ Y(x) Y(x′) = N(d,k) P_k(t), is a lemma: measured here, not derived."],
    statement=_expansion,
    methods=[Proof(_prove_expansion)],
    cross_checks=[_addition_theorem, _partial_sums],
    twins={
        "the multiplicity on S^(d+1)": replace(
            _expansion, multiplicity=_expansion.multiplicity.subs(d, d + 1)
        ),
        "the sum is 1": replace(_expansion, total=S.One),
    },
    expected=Verdict.PROVED,
)

CLAIMS = (MERCER,)
