"""Whether eigenvalues predict the learning curves of kernel regression."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from checks.execution.context import Context
from checks.methods.margin import relative_excess
from checks.methods.mean import mean_at_most, mean_interval
from checks.model.evidence import Evidence
from checks.model.figure import Plot, Series
from checks.model.untyped import UntypedClaim as Claim
from checks.model.verdict import Verdict
from theory.arithmetic.multiplicity import multiplicity
from theory.kernels.kernel import named_kernel
from theory.learning.predictions import CurvePoint, predict_learning

if TYPE_CHECKING:
    from torch import Tensor

    from numerics.runtime.streams import Stream

SIZES, CURVE_DIM, RIDGE, TOP, CURVE_MARGIN = (8, 16, 32, 64), 9, 0.1, 2, 0.25


def regression_errors(stream: "Stream", trials: int, samples: int) -> "Tensor":
    """[trials, degrees]: the test error on fresh points, averaged over a degree's harmonics."""
    import torch

    from checks.spectra.bridge import numeric_kernel
    from numerics.spheres.harmonics import spherical_harmonics
    from numerics.spheres.samples import pairwise_angles, sphere_points

    points = sphere_points(stream, trials, samples + 32, dim=CURVE_DIM)
    gram = numeric_kernel(named_kernel("relu-ntk")).function(pairwise_angles(points, points[:, :samples]))
    targets = spherical_harmonics(points, TOP)
    system = gram[:, :samples] + RIDGE * torch.eye(samples, dtype=gram.dtype, device=gram.device)
    fitted = gram[:, samples:] @ torch.linalg.solve(system, targets[:, :samples])
    errors = (fitted - targets[:, samples:]).square().mean(1)
    by_degree = errors.split([multiplicity(CURVE_DIM, k) for k in range(TOP + 1)], -1)
    return torch.stack([part.mean(-1) for part in by_degree], -1)


@cache
def _curve() -> tuple[CurvePoint, ...]:
    return predict_learning(
        named_kernel("relu-ntk"), dim=CURVE_DIM, max_degree=TOP, ridge=RIDGE, samples=SIZES
    ).curve


def _curves_match(errors: Callable[[CurvePoint], Sequence[float]], context: Context) -> Evidence:
    trials = context.pick(quick=1000, full=10000)
    runs = [context.sample(f"n={n}", regression_errors, trials=trials, batch=250, samples=n) for n in SIZES]
    measured, predicted = np.stack(runs, axis=1), np.array([errors(point) for point in _curve()])
    interval, series = mean_interval(measured, context.alpha), []
    for k in range(TOP + 1):
        mean, low, high = (each[:, k].tolist() for each in (interval.mean, interval.low, interval.high))
        series.append(Series(f"degree {k}", SIZES, mean, "points", low, high, group=str(k)))
        series.append(Series("", SIZES, predicted[:, k].tolist(), group=str(k)))
    figure = Plot(
        "Kernel regression: measured (points) and predicted", "samples n", "test error", series, True, True
    )
    labels = [f"n = {n}, k = {k}" for n in SIZES for k in range(TOP + 1)] * 2
    excess = relative_excess(measured, predicted)
    return mean_at_most(
        "relative error", excess, CURVE_MARGIN, context.alpha, labels=labels, figures=[figure]
    )


LEARNING_CURVE = Claim(
    id="beyond.learning-curve",
    title="The eigenvalues predict kernel regression's test error, degree by degree",
    text="With z from n = Σ N μ/(μ + z) + ridge/z and γ = Σ N (μ/(μ + z))²/n, the mean test error on a unit "
    "target of degree k is (z/(z + μ_k))²/(1 − γ). The formula is an approximation, tested to within 25%.",
    latex=r"E_k(n) \approx \frac{1}{1 - \gamma} \left(\frac{z}{z + \mu_k}\right)^2",
    source="Bordelon, Canatar and Pehlevan, Spectrum Dependent Learning Curves in Kernel Regression and Wide "
    "Neural Networks, ICML 2020",
    assumptions=[f"relu-ntk on S^{CURVE_DIM}, ridge {RIDGE}, no noise", f"n = 8 to 64, degrees 0 to {TOP}"],
    notes=[
        "The formula is a limit of many modes. On S², which has few, it misses this "
        "margin: for degrees that are nearly learned, the measured error is up to 1.7 times the prediction."
    ],
    statement=lambda point: point.errors,
    methods=[_curves_match],
    twins={
        "without the factor 1/(1 − γ)": lambda point: [share**2 for share in point.remaining],
        "without the square": lambda point: [point.overfitting * share for share in point.remaining],
    },
    expected=Verdict.CONSISTENT,
)

CLAIMS = (LEARNING_CURVE,)
