"""What Cao et al. promise for training on the sphere: Theorem 4.2, and what each degree requires."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from checks.execution.context import Context
from checks.experiments.projection_curves import DIM, STEP, first_crossing
from checks.methods.agreement import agree
from checks.methods.ordering import each_below
from checks.model.evidence import Evidence
from checks.model.figure import Plot, Series
from checks.model.sources import cao
from checks.model.untyped import UntypedClaim as Claim
from checks.model.verdict import Verdict
from theory.kernels.kernel import named_kernel
from theory.learning.dynamics import theorem_sample_size
from theory.spectra.spectrum import eigenvalues

if TYPE_CHECKING:
    from torch import Tensor

    from numerics.operators.kernels import Kernel
    from numerics.runtime.streams import Stream

_THETA = _EPS = 0.1  # the initial output is of size θ, and ε has to cover it
_TIMES = (0, 2, 4, 8, 12, 16, 24, 32, 48)
_LABELS = ("sign of a coordinate", "pure noise")


@dataclass(frozen=True)
class Decay:
    """The projection on the degrees up to ``top`` falls at the eigenvalue of the degree ``rate``."""

    top: int
    rate: int


def _sample_norms(stream: "Stream", trials: int, *, n: int, width: int) -> "Tensor":
    """[trials, labels, 1 + times, degrees 0 to 2]: the projections of the labels, then of the residuals."""
    import torch

    from numerics.networks.projections import projection_norms
    from numerics.networks.training import trained_residuals
    from numerics.networks.two_layer import HeNetwork
    from numerics.spheres.samples import sphere_points

    x, rows = sphere_points(stream, trials, n, dim=DIM), []
    for y in (x[..., 0].sign(), stream.normal(trials, n).sign()):
        network = HeNetwork(stream, inputs=DIM + 1, width=width, seeds=trials, output_scale=_THETA)
        rows += [y[:, None], trained_residuals(network, x, y, step=STEP, times=_TIMES)]
    return projection_norms(x, torch.cat(rows, 1), 2).view(trials, len(_LABELS), -1, 3)


def _within_the_bound(stated: Decay, context: Context) -> Evidence:
    n, width = context.pick(quick=(256, 512), full=(1000, 2048))
    by_degree = context.sample("norms", _sample_norms, trials=20, batch=5, n=n, width=width)
    norms = np.linalg.norm(by_degree[..., : stated.top + 1], axis=-1)
    rate = eigenvalues(named_kernel("relu-ntk-he"), DIM, stated.rate)[-1]
    measured, bound = norms[..., 1:], 2 * (1 - STEP * rate) ** np.array(_TIMES) * norms[..., :1] + _EPS
    worst = dict(zip(_LABELS, (measured / bound).max(-1).T, strict=True))
    series = [
        curve
        for row, label in enumerate(_LABELS)
        for curve in (
            Series(label, _TIMES, np.median(measured[:, row], axis=0).tolist(), "points", group=label),
            Series(
                f"{label}, bound", _TIMES, np.median(bound[:, row], axis=0).tolist(), "dashed", group=label
            ),
        )
    ]
    figure = Plot(f"Projected residual, n = {n}, m = {width}", "steps", "‖Vᵀr‖/√n", series, log_y=True)
    samples, pairs = {**worst, "the bound": np.ones(len(norms))}, [(label, "the bound") for label in _LABELS]
    evidence = each_below("projection over bound", samples, pairs, context.alpha, figures=[figure])
    if not evidence.verdict.passes:
        return evidence
    return replace(
        evidence, summary=f"at most {(measured / bound).max():.2f} of the bound, on {len(norms)} seeds"
    )


def _norms_by_a_basis(stated: Decay, context: Context) -> Evidence:
    from numerics.networks.projections import projection_norms
    from numerics.spheres.harmonics import spherical_harmonics
    from numerics.spheres.samples import sphere_points

    stream, n = context.stream("basis"), 64
    x, y = sphere_points(stream, n, dim=DIM), stream.normal(1, n).sign()
    found = projection_norms(x, y, stated.top).square().sum().item()
    explicit = (y @ spherical_harmonics(x, stated.top) / n).square().sum().item()
    return agree("the addition theorem's ‖Vᵀy‖²/n", found, explicit, n**2 * np.finfo(np.float64).eps)


PROJECTED_RESIDUAL = Claim(
    id="dynamics.projected-residual",
    title="A real network's projected residual falls at the eigenvalue's rate",
    text="For bounded labels, noise included, the residual's projection on the top r_k eigenfunctions stays "
    "below 2(1 − λ_(r_k))^T times that of the labels, plus ε.",
    latex=r"\frac{\|V^\top(y-\hat y_T)\|}{\sqrt n}\le2\,(1-\lambda_{r_k})^T"
    r"\,\frac{\|V^\top y\|}{\sqrt n}+\epsilon",
    source=cao("Theorem 4.2"),
    statement=Decay(top=1, rate=1),
    methods=[_within_the_bound],
    cross_checks=[_norms_by_a_basis],
    twins={
        "at the top eigenvalue's rate": Decay(top=1, rate=0),
        "degree 2 at that rate too": Decay(top=2, rate=1),
    },
    assumptions=[
        f"The source gives no constants. Ours: θ = {_THETA}, ε = {_EPS}, η = 1/(2mθ²) (a kernel step of 1).",
        "Inputs in R¹⁰, degrees 0 and 1 (r_k = 11), and T ≤ 48.",
        "n = 256 and m = 512, or 1,000 and 2,048 at the full budget. It is to hold on most seeds.",
    ],
    expected=Verdict.CONSISTENT,
    level=1e-3,
)


_DEGREES = (1, 2, 4)
_SIZES = np.array([1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192])
_WIDTHS = 2 ** np.arange(8)
_LEARNED = 0.1  # the mean squared error on fresh points, for a target of mean square 1


def _sample_errors(stream: "Stream", trials: int, *, kernel: "Kernel") -> "Tensor":
    """[trials, degrees, sizes then widths]. A mean over a basis of harmonics is a mean over all targets."""
    import torch

    from numerics.networks.tangent import two_layer_ntk
    from numerics.networks.training import frozen_coefficients
    from numerics.networks.two_layer import HeNetwork
    from numerics.operators.products import kernel_matrix
    from numerics.spheres.harmonics import spherical_harmonics
    from numerics.spheres.samples import sphere_points

    most = int(_SIZES[-1])
    x = sphere_points(stream, trials, most + 128, dim=2)
    targets = spherical_harmonics(x, max(_DEGREES)).movedim(-1, 0)

    def errors(matrix: "Tensor", n: int) -> "Tensor":
        # Small steps, so that the narrowest network is stable too, for 30 time constants of degree 4.
        fit = frozen_coefficients(matrix[:, :n, :n], targets[..., :n], step=0.01, times=[10**6])[:, :, 0]
        each = (
            (targets[..., most:] - torch.einsum("hsi,sij->hsj", fit, matrix[:, :n, most:])).square().mean(-1)
        )
        return torch.stack([each[k**2 : (k + 1) ** 2].mean(0) for k in _DEGREES], -1)

    limit = kernel_matrix(kernel, x)
    networks = (HeNetwork(stream, inputs=3, width=int(width), seeds=trials) for width in _WIDTHS)
    by_width = [errors(network.kernel_scale * two_layer_ntk(network, x), most) for network in networks]
    return torch.stack([*(errors(limit, int(n)) for n in _SIZES), *by_width], -1)


def _needs_more(order: tuple[int, ...], context: Context) -> Evidence:
    from checks.spectra.bridge import numeric_kernel

    kernel, seeds = named_kernel("relu-ntk-he"), context.pick(quick=20, full=200)
    errors = context.sample("errors", _sample_errors, trials=seeds, batch=4, kernel=numeric_kernel(kernel))
    needed = {
        name: np.exp(first_crossing(np.log(grid), np.log(part), math.log(_LEARNED)))
        for name, grid, part in zip("nm", (_SIZES, _WIDTHS), np.split(errors, [len(_SIZES)], -1), strict=True)
    }
    samples = {
        f"{name} for degree {k}": needed[name][:, i] for name in needed for i, k in enumerate(_DEGREES)
    }
    pairs = [pair for name in needed for pair in pairwise(f"{name} for degree {k}" for k in order)]

    spectrum = eigenvalues(kernel, 2, max(_DEGREES) + 2)
    sizes = {
        "samples": np.median(needed["n"], axis=0).tolist(),
        "width": np.median(needed["m"], axis=0).tolist(),
        "Theorem 4.2's samples": [theorem_sample_size(spectrum, 2, k, math.sqrt(_LEARNED)) for k in _DEGREES],
    }
    series = [Series(label, _DEGREES, values, "points") for label, values in sizes.items()]
    figure = Plot("What each degree needs on S²", "degree", "size", series, log_y=True)
    evidence = each_below("size needed", samples, pairs, context.alpha, figures=[figure])
    if not evidence.verdict.passes:
        return evidence
    n, m = (", ".join(f"{value:.0f}" for value in sizes[label]) for label in ("samples", "width"))
    return replace(
        evidence, summary=f"degrees 1, 2, 4 need n = {n} and m = {m}", details={**evidence.details, **sizes}
    )


REQUIREMENTS = Claim(
    id="dynamics.requirements",
    title="Lower degrees need fewer samples and narrower networks",
    text="On S², the samples n and the width m at which the error on fresh points falls to a tenth both rise "
    "from degree 1 to 2 to 4, as the sample size of Theorem 4.2 does.",
    latex=r"n_1<n_2<n_4,\qquad m_1<m_2<m_4",
    source=cao("Theorem 4.2"),
    statement=(1, 2, 4),
    methods=[_needs_more],
    twins={"degree 4 is cheaper than degree 2": (1, 4, 2), "higher degrees are cheaper": (4, 2, 1)},
    assumptions=[
        "n is measured with the infinite-width kernel, and m with a real network's frozen kernel at n = 192.",
        "Training starts from zero output (θ → 0) and runs to ηT = 10,000.",
    ],
    notes=[
        "The theorem's size, ε⁻² max(gap⁻², M⁴r_k²), is shown with ε² = 0.1, constant 1 and no logarithm."
    ],
    expected=Verdict.CONSISTENT,
    level=0.01,
)

CLAIMS = (PROJECTED_RESIDUAL, REQUIREMENTS)
