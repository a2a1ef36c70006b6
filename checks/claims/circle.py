"""The thesis's network on the circle, at infinite width and with infinitely many points."""

from dataclasses import dataclass, replace

import numpy as np
from sympy import Expr, Rational, S, pi

from checks.execution.context import Context
from checks.methods.agreement import agree
from checks.methods.eigenvalues import (
    EIGENVALUES,
    Eigenvalues,
    derived_term,
    match_branches,
    prove_eigenvalues,
)
from checks.methods.measured_eigenvalues import grid_action, on_grid
from checks.methods.untyped_proof import Proof
from checks.model.evidence import Evidence
from checks.model.figure import Plot, Series
from checks.model.sources import THESIS
from checks.model.untyped import UntypedClaim as Claim
from checks.model.verdict import Verdict
from theory.exact.general_term import Branch
from theory.exact.mercer import trace
from theory.kernels.two_layer import derive_kernel
from theory.proofs.derivation import Derivation
from theory.symbols import k

_NETWORK = "f = m^(−1/2) Σ a σ(w·x + b) with ReLU σ, a and w standard normal, b = 0 at the start, all trained"
_MEASURE = "inputs are uniform on the circle, under the probability measure"


@dataclass(frozen=True)
class _Spectrum:
    eigenvalues: Eigenvalues
    total: Expr


def _prove_spectrum(derivation: Derivation, statement: _Spectrum) -> str:
    prove_eigenvalues(derivation, statement.eigenvalues)
    term = derived_term("relu-ntk", 1, derivation)
    total = trace(derive_kernel("relu-ntk", derivation), term, derivation)
    derivation.conclude("the eigenvalues have the stated sum", total, statement.total)
    return f"λ = {', '.join(f'{float(term.at(i)):.2g}' for i in range(4))}, …, with sum {total}"


def _spectrum(*, even: Expr = (k**2 + 3) / (pi**2 * (k**2 - 1) ** 2), total: Expr = 3 * S.Half) -> _Spectrum:
    branches = (
        Branch(0, Rational(1, 4) + 3 / pi**2, alone=True),
        Branch(1, Rational(1, 4) + 1 / pi**2, alone=True),
        Branch(2, even),
        Branch(3, 1 / (pi * k) ** 2),
    )
    return _Spectrum(Eigenvalues("relu-ntk", branches, dim=1), total)


SPECTRUM = Claim(
    id="circle.eigenvalues",
    title="Fourier modes are the eigenfunctions, with explicit eigenvalues",
    text="cos kφ and sin kφ have the eigenvalue λ₀ = 1/4 + 3/π², λ₁ = 1/4 + 1/π², λ_k = (k²+3)/(π²(k²−1)²) "
    "for even k ≥ 2, and 1/(π²k²) for odd k ≥ 3. With each k ≥ 1 counted twice they sum to Θ(0) = 3/2.",
    latex=r"\lambda_0 = \frac14 + \frac{3}{\pi^2},\quad \lambda_1 = \frac14 + \frac{1}{\pi^2},\quad "
    r"\lambda_{\text{even}} = \frac{k^2+3}{\pi^2(k^2-1)^2},\quad \lambda_{\text{odd}} = \frac{1}{\pi^2k^2}",
    source=THESIS,
    assumptions=[_NETWORK, _MEASURE],
    statement=_spectrum(),
    methods=[Proof(_prove_spectrum)],
    cross_checks=[lambda statement, context: on_grid(statement.eigenvalues, context)],
    twins={
        "k² + 1 for k² + 3": _spectrum(even=(k**2 + 1) / (pi**2 * (k**2 - 1) ** 2)),
        "the sum is 1": _spectrum(total=S.One),
    },
    expected=Verdict.PROVED,
)


_null = Eigenvalues("relu-ntk-nobias", (Branch(3, S.Zero),), dim=1)

NULL = Claim(
    id="circle.nobias.null",
    title="Without bias, odd frequencies from 3 on vanish",
    text="Without the bias, λ_k = 0 for every odd k ≥ 3.",
    latex=r"\lambda^{\text{no bias}}_k = 0 \quad (k = 3, 5, 7, \dots)",
    source=THESIS,
    assumptions=["the network of circle.kernel, without b", _MEASURE],
    statement=_null,
    methods=[EIGENVALUES],
    cross_checks=[on_grid],
    twins={
        "k = 1 too": replace(_null, branches=(Branch(1, S.Zero),)),
        "also with a bias that starts at 0": replace(_null, kernel="relu-ntk"),
    },
    expected=Verdict.PROVED,
)


def _prove_unchanged(derivation: Derivation, first: int) -> str:
    biased, unbiased = (derived_term(name, 1, derivation) for name in ("relu-ntk", "relu-ntk-nobias"))
    degrees = Branch(first, S.Zero)
    match_branches(
        unbiased, list(biased.within(degrees)), 1, derivation, label="without bias, against with: "
    )
    return f"both are {biased.branch(first).expression}"


def _unchanged_on_grid(first: int, context: Context) -> Evidence:
    (_, biased, bound), (_, unbiased, other) = (
        grid_action(name, context) for name in ("relu-ntk", "relu-ntk-nobias")
    )
    columns = slice(2 * first, None, 4)  # column 2k has frequency k
    change = np.abs(biased - unbiased).max(axis=0)[columns]
    labels = [f"k = {first + 2 * i}" for i in range(len(change))]
    everywhere = np.abs(biased - unbiased).max(axis=0)[::2]
    series = [Series("on a grid", list(range(len(everywhere))), everywhere.tolist(), "points")]
    figures = [Plot("What the bias changes", "frequency k", "largest change in AΦ", series, log_y=True)]
    return agree("the change in AΦ", change, 0, (bound + other)[columns], labels=labels, figures=figures)


UNCHANGED = Claim(
    id="circle.nobias.even",
    title="The bias leaves even frequencies from 2 on unchanged",
    text="Removing the bias leaves λ_k unchanged for every even k ≥ 2.",
    latex=r"\lambda^{\text{no bias}}_k = \lambda_k \quad (k = 2, 4, 6, \dots)",
    source=THESIS,
    assumptions=[_NETWORK, _MEASURE],
    notes=[
        "The source's summary says this of all even frequencies. It needs k ≥ 2: the bias adds 1/4 to λ₀."
    ],
    statement=2,
    methods=[Proof(_prove_unchanged)],
    cross_checks=[_unchanged_on_grid],
    twins={"k = 0 too": 0, "odd k ≥ 3 instead": 3},
    expected=Verdict.PROVED,
)

CLAIMS = (SPECTRUM, NULL, UNCHANGED)
