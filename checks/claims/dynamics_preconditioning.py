"""Preconditioners that give the retained frequencies one rate."""

from typing import TYPE_CHECKING

import numpy as np
import sympy
from sympy import MatrixExpr

from checks.execution.context import Context
from checks.methods.agreement import agree
from checks.methods.ordering import increasing
from checks.methods.rate import rate_within
from checks.methods.untyped_proof import Proof
from checks.model.evidence import Evidence
from checks.model.figure import Plot, Series
from checks.model.sources import THESIS
from checks.model.untyped import UntypedClaim as Claim
from checks.model.verdict import Verdict
from theory.concentration.sampling import corrected_eigenvalue
from theory.kernels.kernel import named_kernel
from theory.learning.dynamics import C, Corrected, H, Phi, PhiPlus, prove_identity_block
from theory.proofs.derivation import Derivation
from theory.spectra.spectrum import eigenvalues

if TYPE_CHECKING:
    from torch import Tensor

    from numerics.operators.kernels import Kernel
    from numerics.runtime.streams import Stream

_EPSILON = float(np.finfo(np.float64).eps)
_TOP, _SAMPLES = 8, 4096  # the source's setting
_FORMS = ("plain", "P_th", "P_th with λ for λ^(n)", "P_emp")


def _sample_blocks(
    stream: "Stream", trials: int, *, kernel: "Kernel", spectrum: tuple[float, ...], trace: float, n: int
) -> "Tensor":
    """Φ⁺PAΦ for each of the forms."""
    import torch

    from numerics.networks.preconditioners import empirical_preconditioner, theory_preconditioner
    from numerics.operators.products import circle_operator
    from numerics.spheres.samples import circle_angles, circle_points

    angles = circle_angles(stream, trials, n)
    points, operator = circle_points(angles), circle_operator(kernel, angles)
    theory = theory_preconditioner(points, spectrum, trace=trace)
    empirical = empirical_preconditioner(points, operator, max_degree=len(spectrum) - 1)
    moved = operator @ theory.modes
    plain = theory.coefficients(moved)
    uncorrected = plain / plain.new_tensor(spectrum).repeat_interleave(2)[1:, None]
    preconditioned = [each.coefficients(each @ moved) for each in (theory, empirical)]
    return torch.stack([plain, preconditioned[0], uncorrected, preconditioned[1]], 1)


def _blocks(context: Context, *, top: int, n: int, trials: int) -> dict[str, np.ndarray]:
    from checks.spectra.bridge import numeric_kernel

    kernel = named_kernel("relu-ntk")
    blocks = context.shared("dynamics.precondition").sample(
        f"K = {top}, n = {n}",
        _sample_blocks,
        trials=trials,
        batch=8,
        kernel=numeric_kernel(kernel),
        spectrum=tuple(eigenvalues(kernel, 1, top)),
        trace=float(kernel.trace),
        n=n,
    )
    return dict(zip(_FORMS, blocks.swapaxes(0, 1), strict=True))


def _source_blocks(context: Context) -> dict[str, np.ndarray]:
    return _blocks(context, top=_TOP, n=_SAMPLES, trials=context.pick(quick=24, full=200))


def _rounding(plain: np.ndarray) -> float:
    """Sums of n terms, magnified by the condition of the block that is inverted."""
    return _SAMPLES * _EPSILON * float(np.linalg.cond(plain).max())


def _rates(context: Context) -> tuple[dict[str, np.ndarray], Plot]:
    rates = {
        form: np.sort(np.linalg.eigvals(block).real)[:, ::-1]
        for form, block in _source_blocks(context).items()
    }
    ranks = list(range(1, 2 * _TOP + 2))
    series = [Series(form, ranks, np.median(each, axis=0).tolist(), "points") for form, each in rates.items()]
    figure = Plot(
        f"Rates of the retained block, K = {_TOP}, n = {_SAMPLES}", "rank", "rate", series, log_y=True
    )
    return rates, figure


def _derive_identity(derivation: Derivation, preconditioner: MatrixExpr) -> str:
    prove_identity_block(derivation, preconditioner)
    return "Φ⁺PAΦ = I wherever G and H are invertible"


def _measured_identity(stated: MatrixExpr, context: Context) -> Evidence:
    blocks = _source_blocks(context)
    identity, figures = np.eye(2 * _TOP + 1), [_rates(context)[1]]
    return agree("Φ⁺ P_emp AΦ", blocks["P_emp"], identity, _rounding(blocks["plain"]), figures=figures)


EMPIRICAL = Claim(
    id="dynamics.precondition.empirical",
    title="P_emp makes the retained block the identity",
    text="With Φ⁺ = G⁻¹Φᵀ/n and C = G⁻¹H, P_emp = ΦC⁻¹Φ⁺ gives every retained mode the rate 1.",
    latex=r"\Phi^+P_{\mathrm{emp}}A\Phi=I,\qquad P_{\mathrm{emp}}=\Phi C^{-1}\Phi^+",
    source=THESIS,
    statement=sympy.MatMul(Phi, C.inv(), PhiPlus),
    methods=[Proof(_derive_identity)],
    cross_checks=[_measured_identity],
    twins={"H in place of C": Phi * H.inv() * PhiPlus, "P_th does so too": Phi * Corrected.inv() * PhiPlus},
    assumptions=["G and H are invertible, which needs n ≥ D."],
    notes=["That Φ⁺AP_emp = Φ⁺, the order in which a training loop applies it, is our addition."],
    expected=Verdict.PROVED,
)


def _error_rate(exponent: float, context: Context) -> Evidence:
    top = 2
    sizes, trials = context.pick(quick=((512, 2048, 8192), 48), full=((1024, 4096, 16384, 65536), 200))
    errors = {
        n: np.linalg.norm(
            _blocks(context, top=top, n=n, trials=trials)["P_th"] - np.eye(2 * top + 1), axis=(1, 2)
        )
        for n in sizes
    }
    return rate_within("‖block − I‖", errors, exponent, context.alpha, margin=0.1)


def _equalises(exponent: float, context: Context) -> Evidence:
    rates, figure = _rates(context)
    spreads = {form: rates[form][:, 0] / rates[form][:, -1] for form in ("P_emp", "P_th", "plain")}
    return increasing("fastest rate over slowest", spreads, context.alpha, figures=[figure])


def _is_the_formula(exponent: float, context: Context) -> Evidence:
    kernel, blocks = named_kernel("relu-ntk"), _source_blocks(context)
    rates = [
        float(corrected_eigenvalue(value, kernel.trace, _SAMPLES)) for value in eigenvalues(kernel, 1, _TOP)
    ]
    stated = blocks["plain"] / np.repeat(rates, 2)[1:, None]
    return agree("Φ⁺ P_th AΦ against (Λ^(n))⁻¹C", blocks["P_th"], stated, _rounding(blocks["plain"]))


THEORY = Claim(
    id="dynamics.precondition.theory",
    title="P_th equalises the rates from the closed forms alone",
    text="P_th = Φ(Λ^(n))⁻¹Φ⁺ brings the rates of the retained block together, and the block's distance from "
    "the identity falls like n^(−1/2).",
    latex=r"\mathbb E\,\|\Phi^+P_{\mathrm{th}}A\Phi-I\|_F\asymp n^{-1/2}",
    source=THESIS,
    statement=-0.5,
    methods=[_error_rate, _equalises],
    cross_checks=[_is_the_formula],
    twins={"the error falls like 1/n": -1.0, "the error does not fall": 0.0},
    notes=[
        "The rates are compared at the source's K = 8 and n = 4,096, and the exponent is tested at K = 2, "
        "within 0.1. Λ^(n) is the mean of H, not of C = G⁻¹H, so the error also has a term near Θ(0)/(nλ_K), "
        "which at K = 8 hides the exponent until n is in the tens of thousands."
    ],
    expected=Verdict.CONSISTENT,
    level=1e-6,
)

CLAIMS = (EMPIRICAL, THEORY)
