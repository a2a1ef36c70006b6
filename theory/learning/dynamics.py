"""Gradient descent under a fixed kernel: how each mode decays, and how a preconditioner changes that."""

from collections.abc import Sequence
from functools import cache

import sympy
from sympy import (
    Eq,
    Expr,
    Function,
    Identity,
    ImmutableMatrix,
    MatrixExpr,
    MatrixSymbol,
    Rational,
    Symbol,
    exp,
)

from theory.arithmetic.multiplicity import multiplicity
from theory.proofs.derivation import Derivation
from theory.proofs.lemmas import INDUCTION, SPECTRAL_THEOREM
from theory.proofs.matrices import MatrixAlgebra
from theory.symbols import D, n

eta = Symbol("eta", positive=True)  # step size
lam = Symbol("lambda", nonnegative=True)  # an eigenvalue of A = K/n
T = Symbol("T", integer=True, nonnegative=True)  # steps

A = MatrixSymbol("A", n, n)
Phi = MatrixSymbol("Phi", n, D)
PhiPlus = MatrixSymbol("Phi^+", D, n)
G, H, C = (MatrixSymbol(name, D, D) for name in "GHC")
Corrected = MatrixSymbol("Lambda^(n)", D, D)

_SQUARES = {G: Phi.T * Phi / n, H: Phi.T * A * Phi / n}
_DEFINITIONS = {PhiPlus: G.inv() * Phi.T / n, C: G.inv() * H}


def derive_fitted_share(derivation: Derivation) -> Expr:
    """The share of an eigendirection's residual that T steps remove, in η, λ and T."""
    factor = _derive_step_factor(derivation)
    left = factor**T
    derivation.equal("induction: nothing is fitted before the first step", left.subs(T, 0), 1)
    derivation.equal("induction: each step applies the factor once", left.subs(T, T + 1), factor * left)
    derivation.cite(INDUCTION, "the share left after T steps", Eq(Function("left")(T), left, evaluate=False))
    time, rate = Symbol("t", nonnegative=True), sympy.cancel((1 - factor) / eta)
    flow = exp(-rate * time)
    derivation.equal("under gradient flow the same coordinate obeys ċ = −λc", flow.diff(time), -lam * flow)
    return 1 - left


def _derive_step_factor(derivation: Derivation) -> Expr:
    size = Symbol("P", integer=True, positive=True)
    jacobian, weights = MatrixSymbol("J", n, size), MatrixSymbol("w", size, 1)
    labels, residual = MatrixSymbol("y", n, 1), MatrixSymbol("r", n, 1)
    example = {n: 3, size: 2, eta: Rational(1, 7)}

    error = labels - jacobian * weights
    linear = MatrixAlgebra(derivation, example, {residual: error, A: jacobian * jacobian.T / n})
    gradient = linear.equal(
        "a fixed kernel is a linear model Jw, with A = JJᵀ/n; the gradient of |r|²/2n, r = y − Jw",
        (error.T * error).diff(weights) / (2 * n),
        -jacobian.T * residual / n,
    )
    stepped = linear.equal(
        "the residual after one step",
        labels - jacobian * (weights - eta * gradient),
        (Identity(n) - eta * A) * residual,
    )
    linear.equal("A is symmetric", A.T, A)

    basis, diagonal = MatrixSymbol("Q", n, n), MatrixSymbol("Lambda", n, n)
    decomposed = basis * diagonal * basis.inv()
    derivation.cite(SPECTRAL_THEOREM, "with Λ diagonal", Eq(A, decomposed, evaluate=False))
    factors = Identity(n) - eta * diagonal
    MatrixAlgebra(derivation, example, {A: decomposed}).equal(
        "in that basis a step scales each coordinate by itself",
        basis.inv() * stepped,
        factors * basis.inv() * residual,
    )
    return factors.xreplace({diagonal: ImmutableMatrix([lam]), Identity(n): ImmutableMatrix([1])}).doit()[
        0, 0
    ]


@cache
def fitted_share() -> Expr:
    return derive_fitted_share(Derivation())


def prove_identity_block(derivation: Derivation, preconditioner: MatrixExpr) -> None:
    """Φ⁺PAΦ = I, for all n ≥ D and every Φ and A for which the inverses exist."""
    algebra = MatrixAlgebra(derivation, {n: 3, D: 2}, _DEFINITIONS, _SQUARES)
    algebra.equal("Φ⁺ = G⁻¹Φᵀ/n, with G = ΦᵀΦ/n, undoes Φ", PhiPlus * Phi, Identity(D))
    algebra.equal("the plain block is C = G⁻¹H, with H = ΦᵀAΦ/n", PhiPlus * A * Phi, C)
    algebra.conclude("the preconditioned block", PhiPlus * preconditioner * A * Phi, Identity(D))
    algebra.conclude(
        "a training loop applies P before A; its effect on any residual's coefficients",
        PhiPlus * A * preconditioner,
        PhiPlus,
    )


def theorem_sample_size(spectrum: Sequence[float], dim: int, degree: int, error: float) -> float:
    """ε⁻² max(gap⁻², M⁴r²) of Cao et al.'s Theorem 4.2, for the cut just below the eigenvalue of ``degree``.

    ``spectrum`` is by degree, and must reach the next eigenvalue down. M² is the largest multiplicity kept.
    """
    kept = [multiplicity(dim, k) for k, value in enumerate(spectrum) if value >= spectrum[degree]]
    gap = spectrum[degree] - max(value for value in spectrum if value < spectrum[degree])
    return max(gap**-2, (max(kept) * sum(kept)) ** 2) / error**2
