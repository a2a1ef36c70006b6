"""What n independent points do to the kernel's operator: its mean on the retained modes, and three tails."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from sympy import Expr, Symbol, exp

from checks.execution.context import Context
from checks.methods.mean import mean_equals, mean_interval
from checks.methods.tail import TailSearch
from checks.methods.untyped_proof import Proof
from checks.methods.written_out import tails_as_written
from checks.model.evidence import Evidence
from checks.model.figure import Plot, Series
from checks.model.sources import THESIS
from checks.model.untyped import UntypedClaim as Claim
from checks.model.verdict import Verdict
from checks.tails.curves import TailCurve
from checks.tails.statistics import Family, named_statistic
from theory import summands
from theory.concentration import tail_bounds
from theory.concentration.sampling import derive_compressed_mean, p
from theory.concentration.tail_order import weaken
from theory.proofs.derivation import Derivation
from theory.proofs.sympy_terms import from_sympy
from theory.summands import trace
from theory.symbols import D, eps, kappa, n

if TYPE_CHECKING:
    from torch import Tensor

    from numerics.operators.kernels import Kernel
    from numerics.runtime.streams import Stream

SETTING = (
    "n independent uniform angles; Φ has the D = 2K+1 columns 1, √2 cos kφ, √2 sin kφ",
    "A_ij = Θ(φ_i − φ_j)/n, G = ΦᵀΦ/n, H = ΦᵀAΦ/n; any kernel with sup|Θ| = κ, and relu-ntk in the trials",
)

lambda_p = Symbol("lambda_p", real=True)


@cache
def tail_search(statistic: str) -> TailSearch:
    """One for each statistic, so that its claims share their trials. It starts at the edge, n = 1."""
    return TailSearch(named_statistic(statistic), {"n": [1, 4, 32, 256, 1024], "K": [0, 1, 4]})


def sampled_entries(stream: "Stream", trials: int, *, n: int, K: int, dim: int, kernel: "Kernel") -> "Tensor":
    """G and H, then one row of Φ and the same row of AΦ, stacked as [trials, 2D + 2, D]."""
    import torch

    from numerics.operators.products import circle_operator, sphere_operator
    from numerics.spheres.harmonics import fourier_modes, spherical_harmonics
    from numerics.spheres.samples import circle_angles, sphere_points

    if dim == 1:
        angles = circle_angles(stream, trials, n)
        basis, operator = fourier_modes(angles, K), circle_operator(kernel, angles)
    else:
        points = sphere_points(stream, trials, n, dim=dim)
        basis, operator = spherical_harmonics(points, K), sphere_operator(kernel, points)
    action = operator @ basis
    return torch.cat([basis.mT @ basis / n, basis.mT @ action / n, basis[:, :1], action[:, :1]], dim=1)


@dataclass(frozen=True)
class SmallSample:
    """Four points and degrees to 2, where the terms of order 1/n are as large as the rest."""

    gram: np.ndarray
    compressed: np.ndarray
    row: np.ndarray
    action: np.ndarray
    eigenvalues: np.ndarray
    family: Family

    n = 4
    K = 2


def small_sample(context: Context, dim: int = 1) -> SmallSample:
    family = Family("compressed", "relu-ntk", dim)
    entries = context.shared("entries of G, H and AΦ").sample(
        f"d = {dim}",
        sampled_entries,
        trials=context.pick(quick=2**15, full=2**17),
        batch=2**13,
        n=SmallSample.n,
        K=SmallSample.K,
        dim=dim,
        kernel=family.numeric,
    )
    gram, compressed = np.split(entries[:, :-2], 2, axis=1)
    eigenvalues = np.repeat(family.eigenvalues(SmallSample.K), family.multiplicities(SmallSample.K))
    return SmallSample(gram, compressed, entries[:, -2], entries[:, -1], eigenvalues, family)


def _prove_mean(derivation: Derivation, diagonal: Expr) -> str:
    derived = derive_compressed_mean(derivation).xreplace({summands.eigenvalue(p): lambda_p})
    derivation.conclude("the diagonal of E[H]", derived, diagonal)
    return "by splitting the double sum, for any kernel and sphere"


@dataclass(frozen=True)
class _SampledMean:
    dim: int

    def __call__(self, diagonal: Expr, context: Context) -> Evidence:
        sample = small_sample(context, self.dim)
        fixed = diagonal.subs({n: sample.n, trace: sample.family.kernel.trace})
        stated = [float(fixed.subs(lambda_p, value)) for value in sample.eigenvalues]
        modes = list(range(len(stated)))
        seen = mean_interval(sample.compressed[:, modes, modes], 0.05)
        series = [
            Series("sampled", modes, seen.mean.tolist(), "points", seen.low.tolist(), seen.high.tolist()),
            Series("stated", modes, stated),
            Series("eigenvalue", modes, sample.eigenvalues.tolist(), "dashed"),
        ]
        figure = Plot(f"The diagonal of E[H] on S^{self.dim}, n = {sample.n}", "mode p", "E[H_pp]", series)
        labels = [f"({row}, {column})" for row in modes for column in modes]
        return mean_equals(
            f"H on S^{self.dim}",
            sample.compressed,
            np.diag(stated),
            context.alpha,
            labels=labels,
            figures=[figure],
        )


MEAN = Claim(
    id="sampling.mean",
    title="Sampling shifts each eigenvalue towards the kernel's diagonal",
    text="E[H] is diagonal, with entries λ_p^(n) = (1 − 1/n) λ_p + Θ(0)/n.",
    latex=r"\mathbb{E}[H] = \Lambda^{(n)}, \quad "
    r"\lambda_p^{(n)} = \left(1 - \frac{1}{n}\right) \lambda_p + \frac{\Theta(0)}{n}",
    source=THESIS,
    assumptions=SETTING,
    notes=("The source has the circle. The proof holds on every sphere, for any bounded kernel.",),
    statement=(1 - 1 / n) * lambda_p + trace / n,
    methods=[Proof(_prove_mean)],
    cross_checks=[_SampledMean(1), _SampledMean(2)],
    twins={"the uncorrected λ_p": lambda_p, "λ_p + Θ(0)/n, with no 1 − 1/n": lambda_p + trace / n},
    expected=Verdict.PROVED,
)


def _tail_claim(
    id: str,
    title: str,
    *,
    statistic: str,
    text: str,
    latex: str,
    tail: Expr,
    route: tail_bounds.Route,
    twins: Mapping[str, Expr],
    notes: tuple[str, ...] = (),
) -> Claim[Expr]:
    def prove(derivation: Derivation, stated: Expr) -> str:
        weaken(derivation, tail_bounds.on_domain(derivation, route, circle=True), stated)
        return tail_bounds.summary(derivation)

    return Claim(
        id=id,
        title=title,
        text=text,
        latex=latex,
        source=THESIS,
        assumptions=SETTING,
        notes=notes,
        statement=tail,
        methods=[Proof(prove)],
        cross_checks=[
            lambda stated, context: tail_search(statistic)(TailCurve(from_sympy(stated)), context),
            tails_as_written,
        ],
        twins=twins,
        expected=Verdict.PROVED,
    )


GRAM_TAIL = 2 * D**2 * exp(-n * eps**2 / 8)
COMPRESSED_TAIL = 2 * D**2 * exp(-n * eps**2 / (32 * kappa**2))
ACTION_TAIL = 2 * n * D * exp(-n * eps**2 / (4 * kappa**2))

GRAM_CHANCE = r"\Pr\left(\|G - I\|_{\max} \ge \varepsilon\right)"
COMPRESSED_CHANCE = r"\Pr\left(\|H - \Lambda^{(n)}\|_{\max} \ge \varepsilon\right)"
ACTION_CHANCE = r"\Pr\left(\|A\Phi - \Phi\Lambda^{(n)}\|_{\max} \ge \varepsilon\right)"

CLAIMS = (
    MEAN,
    _tail_claim(
        "sampling.gram",
        "Sampled Fourier modes are nearly orthonormal",
        statistic="gram",
        text="P(‖G − I‖_max ≥ ε) ≤ 2D² exp(−nε²/8).",
        latex=GRAM_CHANCE + r" \le 2D^2 \exp\left(-\frac{n\varepsilon^2}{8}\right)",
        tail=GRAM_TAIL,
        route=tail_bounds.gram_hoeffding,
        twins={"an exponent 32 times too large": 2 * D**2 * exp(-4 * n * eps**2)},
    ),
    _tail_claim(
        "sampling.compressed",
        "The sampled operator is nearly diagonal on the retained modes",
        statistic="compressed",
        text="P(‖H − Λ^(n)‖_max ≥ ε) ≤ 2D² exp(−nε²/(32κ²)).",
        latex=COMPRESSED_CHANCE + r" \le 2D^2 \exp\left(-\frac{n\varepsilon^2}{32\kappa^2}\right)",
        tail=COMPRESSED_TAIL,
        route=tail_bounds.compressed_mcdiarmid,
        twins={"differences κ/(4n) in place of 8κ/n": 2 * D**2 * exp(-32 * n * eps**2 / kappa**2)},
    ),
    _tail_claim(
        "sampling.action",
        "Sampled Fourier modes are nearly eigenvectors",
        statistic="action",
        text="P(‖AΦ − ΦΛ^(n)‖_max ≥ ε) ≤ 2nD exp(−nε²/(4κ²)).",
        latex=ACTION_CHANCE + r" \le 2nD \exp\left(-\frac{n\varepsilon^2}{4\kappa^2}\right)",
        tail=ACTION_TAIL,
        route=tail_bounds.action_hoeffding,
        twins={"an exponent 64 times too large": 2 * n * D * exp(-16 * n * eps**2 / kappa**2)},
    ),
    _tail_claim(
        "sampling.bernstein.gram",
        "Bernstein's form of the bound on G",
        statistic="gram",
        text="P(‖G − I‖_max ≥ ε) ≤ D(D+1) exp(−nε²/(4 + 4ε/3)).",
        latex=GRAM_CHANCE + r" \le D(D+1) \exp\left(-\frac{n\varepsilon^2}{4 + 4\varepsilon/3}\right)",
        tail=D * (D + 1) * exp(-n * eps**2 / (4 + 4 * eps / 3)),
        route=tail_bounds.gram_bernstein,
        twins={"the variance left out": D * (D + 1) * exp(-n * eps**2 / (4 * eps / 3))},
    ),
    _tail_claim(
        "sampling.bernstein.action",
        "Bernstein's form of the bound on AΦ",
        statistic="action",
        text="P(‖AΦ − ΦΛ^(n)‖_max ≥ ε) ≤ 2nD exp(−nε²/(2κ² + 2κε)).",
        latex=ACTION_CHANCE
        + r" \le 2nD \exp\left(-\frac{n\varepsilon^2}{2\kappa^2 + 2\kappa\varepsilon}\right)",
        tail=2 * n * D * exp(-n * eps**2 / (2 * kappa**2 + 2 * kappa * eps)),
        route=tail_bounds.action_bernstein,
        twins={"the variance left out": 2 * n * D * exp(-n * eps**2 / (2 * kappa * eps))},
        notes=("The source asks for n ≥ 2. At n = 1 the error is 0, so the bound holds there too.",),
    ),
)
