"""Preconditioners that give the retained frequencies one rate."""

import numpy as np
import sympy
from sympy import MatrixExpr

from checks.execution.context import Context
from checks.experiments.sampled_descent import block_rounding, blocks, rates_figure
from checks.methods.agreement import agree
from checks.methods.untyped_proof import Proof
from checks.model.evidence import Evidence
from checks.model.sources import THESIS
from checks.model.untyped import UntypedClaim as Claim
from checks.model.verdict import Verdict
from theory.learning.dynamics import C, Corrected, H, Phi, PhiPlus, prove_identity_block
from theory.proofs.derivation import Derivation

_TOP, _SAMPLES = 8, 4096  # the source's setting


def _derive_identity(derivation: Derivation, preconditioner: MatrixExpr) -> str:
    prove_identity_block(derivation, preconditioner)
    return "Φ⁺PAΦ = I wherever G and H are invertible"


def _measured_identity(stated: MatrixExpr, context: Context) -> Evidence:
    found, figures = blocks(context, _TOP, _SAMPLES)["P_emp"], [rates_figure(context, _TOP, _SAMPLES)]
    rounding = block_rounding(context, _TOP, _SAMPLES)
    return agree("Φ⁺ P_emp AΦ", found, np.eye(2 * _TOP + 1), rounding, figures=figures)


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


CLAIMS = (EMPIRICAL,)
