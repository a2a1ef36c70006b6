"""How far the decay curves on a finite sample follow the corrected eigenvalues."""

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import sympy

from checks.execution.context import Context
from checks.methods.agreement import agree
from checks.methods.mean import mean_equals
from checks.methods.ordering import increasing
from checks.model.evidence import Evidence
from checks.model.figure import Plot, Series
from checks.model.sources import THESIS
from checks.model.untyped import UntypedClaim as Claim
from checks.model.verdict import Verdict
from theory.concentration.sampling import corrected_eigenvalue
from theory.kernels.kernel import named_kernel
from theory.learning.dynamics import T, eta, fitted_share, lam
from theory.spectra.spectrum import eigenvalues

if TYPE_CHECKING:
    from torch import Tensor

    from numerics.operators.kernels import Kernel
    from numerics.runtime.streams import Stream

_EPSILON = float(np.finfo(np.float64).eps)

# The source's block, step size and target Σ amplitude · cos kφ.
_TOP, _STEP = 16, 0.08
_AMPLITUDES = {0: 1.0, 1: 0.9, 2: 0.5, 3: 0.35, 7: 0.25, 10: 0.1, 12: 0.08, 15: 0.04}
_EARLY_MARGIN = 0.2


@dataclass(frozen=True)
class TwoStage:
    """The rates are λ^(n) if ``corrected``. The envelope is the defect's sum over time if ``accumulated``."""

    corrected: bool = True
    accumulated: bool = True
    late_agreement: bool = False


def _column_rates(n: int, *, corrected: bool = True) -> np.ndarray:
    kernel = named_kernel("relu-ntk")
    rates = eigenvalues(kernel, 1, _TOP)
    if corrected:
        rates = [float(corrected_eigenvalue(rate, kernel.trace, n)) for rate in rates]
    return np.repeat(rates, 2)[1:]


def _start() -> np.ndarray:
    coefficients = np.zeros(2 * _TOP + 1)
    for k, amplitude in _AMPLITUDES.items():
        coefficients[max(0, 2 * k - 1)] = amplitude / math.sqrt(2 if k else 1)
    return coefficients


def _first_rates(stream: "Stream", trials: int, *, kernel: "Kernel", n: int) -> "Tensor":
    from numerics.operators.products import circle_operator
    from numerics.spheres.harmonics import fourier_modes
    from numerics.spheres.samples import circle_angles

    angles = circle_angles(stream, trials, n)
    modes = fourier_modes(angles, _TOP)
    return (modes * (circle_operator(kernel, angles) @ modes)).mean(-2)


def _departures(
    stream: "Stream", trials: int, *, kernel: "Kernel", n: int, rates: np.ndarray, times: tuple[int, ...]
) -> "Tensor":
    """For each time: the distance from the prediction, the prediction's size, ‖E‖_max, and Φᵀr/n."""
    import torch

    from numerics.networks.training import frozen_residuals
    from numerics.operators.products import kernel_matrix
    from numerics.spheres.harmonics import fourier_modes
    from numerics.spheres.samples import circle_angles, circle_points

    angles = circle_angles(stream, trials, n)
    modes, matrix = fourier_modes(angles, _TOP), kernel_matrix(kernel, circle_points(angles))
    residuals = frozen_residuals(matrix, modes @ modes.new_tensor(_start()), step=_STEP, times=times)
    predicted = modes.new_tensor(_start() * (1 - _STEP * rates) ** np.array(times)[:, None]) @ modes.mT
    defect = (matrix @ modes / n - modes * modes.new_tensor(rates)).abs().amax((1, 2))
    sizes = [part.square().mean(-1).sqrt() for part in (residuals - predicted, predicted)]
    summary = torch.stack([*sizes, defect[:, None].expand(-1, len(times))], -1)
    return torch.cat([summary, residuals @ modes / n], -1)


def _curves(context: Context) -> tuple[int, np.ndarray, np.ndarray]:
    """From ηT = 1 to ηT = 8n, by when the prediction has fallen at least by exp(−12)."""
    from checks.spectra.bridge import numeric_kernel

    n = context.pick(quick=384, full=1024)
    times = np.geomspace(1 / _STEP, 8 * n / _STEP, 16).astype(int)
    kernel = numeric_kernel(named_kernel("relu-ntk"))
    options = {"kernel": kernel, "n": n, "rates": _column_rates(n), "times": tuple(times.tolist())}
    return n, times, context.sample("curves", _departures, trials=32, batch=4, **options)


def _starts_at_the_rates(stated: TwoStage, context: Context) -> Evidence:
    from checks.spectra.bridge import numeric_kernel

    n, trials = context.pick(quick=(384, 400), full=(1024, 2000))
    kernel = numeric_kernel(named_kernel("relu-ntk"))
    rates = context.sample("start", _first_rates, trials=trials, batch=50, kernel=kernel, n=n)
    labels = [f"k = {(column + 1) // 2}" for column in range(2 * _TOP + 1)]
    predicted = _column_rates(n, corrected=stated.corrected)
    return mean_equals("a mode's first rate", rates, predicted, context.alpha, labels=labels)


def _leaves_late(stated: TwoStage, context: Context) -> Evidence:
    n, times, curves = _curves(context)
    relative, level = curves[..., 0] / curves[..., 1], np.ones(len(curves))
    order = {
        "early": relative[:, 0],
        f"{_EARLY_MARGIN}": _EARLY_MARGIN * level,
        "1": level,
        "late": relative[:, -1],
    }
    if stated.late_agreement:
        order = {"late": relative[:, -1], "1": level}
    predicted = _start() * (1 - _STEP * _column_rates(n)) ** times[:, None]
    measured, steps, series = np.median(np.abs(curves[..., 3:]), axis=0), times.tolist(), []
    for k in (0, 2, 3, 7, 15):
        column = max(0, 2 * k - 1)
        shown = predicted[:, column] > measured.min()
        series += [
            Series(f"k = {k}", times[shown].tolist(), predicted[shown, column].tolist(), group=str(k)),
            Series(f"k = {k}, measured", steps, measured[:, column].tolist(), "points", group=str(k)),
        ]
    figure = Plot(
        f"Mode decay against λ^(n), n = {n}", "steps", "coefficient", series, log_x=True, log_y=True
    )
    evidence = increasing("relative departure", order, context.alpha, figures=[figure])
    if not evidence.verdict.passes:
        return evidence
    early, late = np.median(relative[:, [0, -1]], axis=0)
    return replace(
        evidence, summary=f"off by {early:.0%} at {steps[0]} steps, by {late:.0e}× at {steps[-1]:,}"
    )


def _inside_the_envelope(stated: TwoStage, context: Context) -> Evidence:
    n, times, curves = _curves(context)
    rates = _column_rates(n)
    fitted = sympy.lambdify((eta, lam, T), fitted_share())(_STEP, rates, times[:, None])
    envelope = curves[..., 2] * ((fitted / rates if stated.accumulated else 1 - fitted) @ np.abs(_start()))
    series = [
        Series("distance", times.tolist(), np.median(curves[..., 0], axis=0).tolist(), "points"),
        Series("envelope", times.tolist(), np.median(envelope, axis=0).tolist(), "dashed"),
    ]
    figure = Plot(
        "Distance from the predicted residual", "steps", "root mean square", series, log_x=True, log_y=True
    )
    excess = np.maximum(curves[..., 0] - envelope, 0)
    return agree("the excess over the envelope", excess, 0, n * _EPSILON, figures=[figure])


TWO_STAGE = Claim(
    id="dynamics.two-stage",
    title="Sampled curves follow λ^(n) early and leave it late",
    text="On n random angles each mode starts to decay at λ_p^(n) on average. The residual is within a fifth "
    "of the prediction at ηT = 1 and further from it than its own size at ηT = 8n, but never leaves the "
    "envelope set by E = AΦ − ΦΛ^(n).",
    latex=r"\frac{\|r_T-\Phi\alpha_T\|}{\sqrt n}\le\|E\|_{\max}\sum_q|\alpha_q(0)|\,"
    r"\frac{1-(1-\eta\lambda_q^{(n)})^T}{\lambda_q^{(n)}}",
    source=THESIS,
    statement=TwoStage(),
    methods=[_leaves_late, _starts_at_the_rates, _inside_the_envelope],
    twins={
        "the uncorrected λ_p": TwoStage(corrected=False),
        "the defect does not accumulate": TwoStage(accumulated=False),
        "the prediction holds late too": TwoStage(late_agreement=True),
    },
    assumptions=["K = 16, η = 0.08 and the source's amplitudes; n = 384, or 1,024 at the full budget."],
    notes=["The source bounds the defect. Its sum over the steps, the envelope, is ours."],
    expected=Verdict.CONSISTENT,
    level=1e-6,
)


CLAIMS = (TWO_STAGE,)
