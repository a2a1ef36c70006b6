"""The convergence rates of Cao et al.'s Corollaries 4.6 and 4.7, and what holds in their place."""

from dataclasses import dataclass

import numpy as np
from sympy import Expr

from checks.execution.context import Context
from checks.methods.agreement import agree
from checks.methods.untyped_proof import Proof
from checks.model.evidence import Evidence
from checks.model.figure import Plot, Series
from checks.model.sources import cao
from checks.model.untyped import UntypedClaim as Claim
from checks.model.untyped import UntypedCorrection as Correction
from checks.model.verdict import Verdict
from theory.errors import Unproved
from theory.exact.general_term import GeneralTerm
from theory.exact.sphere import general_term
from theory.kernels.kernel import named_kernel
from theory.learning.convergence import ell, prove_rates
from theory.proofs.derivation import Derivation
from theory.symbols import d, k


@dataclass(frozen=True)
class Rates:
    """The powers of d, for d ≫ k, and of k, for k ≫ d, that bound the slowest retained eigenvalue below."""

    in_dimension: Expr
    in_degree: Expr = -d - 1


def _spectrum() -> GeneralTerm:
    term = general_term(named_kernel("relu-ntk-he").expression)
    if term is None:
        raise Unproved("the kernel's eigenvalues have no closed form")
    return term


def _derive(derivation: Derivation, stated: Rates) -> str:
    prove_rates(derivation, _spectrum(), in_dimension=stated.in_dimension, in_degree=stated.in_degree)
    return "for every cut as d grows, and every d as the cut grows"


def _by_quadrature(stated: Rates, context: Context) -> Evidence:
    from checks.spectra.bridge import numeric_kernel
    from numerics.networks.projections import zonal_coefficients

    function, stream = numeric_kernel(named_kernel("relu-ntk-he")).function, context.stream("spheres")
    dims, degrees = [2, 4, 9, 20, 50, 100, 200], (1, 2, 4)
    measured = np.array(
        [zonal_coefficients(function, stream.normal(dim + 1), degrees).tolist() for dim in dims]
    )
    exact = np.array([[float(_spectrum().at(degree, dim)) for degree in degrees] for dim in dims])
    series = []
    for degree, points, line in zip(degrees, measured.T, exact.T, strict=True):
        power, group = float(stated.in_dimension.subs({k: degree + 1, ell: degree})), f"k = {degree + 1}"
        slope = line[0] * (np.array(dims) / dims[0]) ** power
        series += [
            Series(f"{group}, exact", dims, line.tolist(), group=group),
            Series(f"{group}, quadrature", dims, points.tolist(), "points", group=group),
            Series(f"stated d^{power:g}", dims, slope.tolist(), "dashed", group=group),
        ]
    figure = Plot(
        "The slowest rate below the cut k", "dimension d", "eigenvalue", series, log_x=True, log_y=True
    )
    # The rule has under 1,024 nodes, and its weights sum to 1.
    return agree("the slowest eigenvalue", measured, exact, 1024 * np.finfo(np.float64).eps, figures=[figure])


RATES = Claim(
    id="dynamics.rates",
    title="The degrees below k converge at the rate 1 − Ω(d^(−k+2))",
    text="The residual's projection on the degrees 0 to k − 1 falls by a factor 1 − Ω(d^(−k+2)) a step for "
    "d ≫ k, and by 1 − Ω(k^(−d−1)) for k ≫ d.",
    latex=r"\lambda_{r_k}=\Omega(d^{-k+2})\quad(d\gg k),\qquad\lambda_{r_k}=\Omega(k^{-d-1})\quad(k\gg d)",
    source=cao("Corollaries 4.6 and 4.7"),
    statement=Rates(2 - k),
    methods=[Proof(_derive)],
    cross_checks=[_by_quadrature],
    correction=Correction(
        "Leave out the null degrees: let ℓ be the highest of 1, 2, 4, 6, … below k ≥ 2. The least eigenvalue "
        "is then μ_ℓ, which is Ω(d^(−ℓ)) for d ≫ k and Ω(k^(−d−1)) for k ≫ d.",
        r"\lambda_{r_k}=\mu_\ell=\Omega(d^{-\ell})\quad(d\gg k),\qquad\mu_\ell=\Omega(k^{-d-1})\quad(k\gg d)",
        Rates(-ell),
    ),
    twins={"half of the extra factor d": Rates((1 - 2 * ell) / 2), "k^(−d) for k ≫ d": Rates(-ell, -d)},
    assumptions=[
        "The factor is 1 − λ_(r_k), as in Theorem 4.2. What is derived here is that eigenvalue; "
        "the theorem is only measured, by dynamics.projected-residual.",
        "k ≥ 2, and null degrees are left out, as the source must mean: with one, the rate would be 0.",
    ],
    notes=[
        "Corollary 4.7 inherits Theorem 4.3's extra factor d, at k = 2 and at every odd k. At even k ≥ 4 "
        "the top degree is null, and the printed power is right. Corollary 4.6 stands."
    ],
    expected=Verdict.REFUTED,
)

CLAIMS = (RATES,)
