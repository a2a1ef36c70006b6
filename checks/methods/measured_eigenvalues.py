"""Stated eigenvalues against torch: an operator on a grid, quadrature, and operators on random points."""

import math
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from sympy import Expr, Integer

from checks.execution.context import Context
from checks.methods.agreement import agree
from checks.methods.eigenvalues import Eigenvalues
from checks.methods.mean import mean_equals
from checks.model.evidence import Evidence
from checks.model.figure import Plot, Series
from theory.arithmetic.multiplicity import multiplicity
from theory.symbols import d, k

if TYPE_CHECKING:
    from torch import Tensor

    from numerics.operators.kernels import Kernel
    from numerics.runtime.streams import Stream

_GRID, _GRID_DEGREE = 2**14, 16
_SAMPLES, _SAMPLED_DIM, _SAMPLED_DEGREE = 48, 2, 4


@cache
def torch_kernel(name: str) -> "Kernel":
    from checks.spectra.bridge import numeric_kernel
    from theory.kernels.kernel import named_kernel

    return numeric_kernel(named_kernel(name))


@cache
def value(formula: Expr, degree: int, dim: int) -> float:
    return float(formula.xreplace({k: Integer(degree), d: Integer(dim)}))


def _stated(statement: Eigenvalues, dim: int, max_degree: int) -> dict[int, float]:
    return {
        degree: value(branch.expression, degree, dim)
        for degree in range(max_degree + 1)
        for branch in statement.branches
        if branch.covers(degree)
    }


def _spectrum(label: str, stated: dict[int, float], measured: np.ndarray, floor: float) -> Iterable[Series]:
    """For a logarithmic axis, so without what cannot be told from zero."""
    drawn = {degree: each for degree, each in stated.items() if each > floor}
    if drawn:
        yield Series(f"{label}, stated", list(drawn), list(drawn.values()), group=label)
    seen = np.flatnonzero(measured > floor)
    yield Series(f"{label}, torch", seen.tolist(), measured[seen].tolist(), "points", group=label)


def grid_action(name: str, context: Context) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Φ and AΦ on equally spaced angles, and for each column a bound on the entries of AΦ − ΦΛ."""
    import torch

    from numerics.operators.products import circle_operator
    from numerics.spheres.harmonics import fourier_modes

    kernel, step = torch_kernel(name), 2 * math.pi / _GRID
    angles = step * torch.arange(_GRID, dtype=torch.float64, device=context.stream("grid").device)
    modes = fourier_modes(angles, _GRID_DEGREE)
    # On the grid an eigenvalue is the trapezoid rule for f = κ cos kθ, which errs by h² max|f″| / 12 at most.
    # Rounding, near 1e-13, is far below that.
    curvature = sum(
        math.hypot(term.cosine, term.sine)
        * math.pi**term.power
        * (_columns() + term.frequency + term.power) ** 2
        for term in kernel.terms or ()
    )
    action = circle_operator(kernel, angles) @ modes
    return modes.cpu().numpy(), action.cpu().numpy(), np.multiply(curvature, math.sqrt(2) * step**2 / 12)


def _columns() -> np.ndarray:
    """The frequency of each column of Φ."""
    return (np.arange(2 * _GRID_DEGREE + 1) + 1) // 2


def on_grid(statement: Eigenvalues, context: Context) -> Evidence:
    """On the circle: each Fourier mode comes back multiplied by its stated eigenvalue."""
    name, stated = str(statement.kernel), _stated(statement, 1, _GRID_DEGREE)
    modes, action, bound = grid_action(name, context)
    columns = np.flatnonzero(np.isin(_columns(), list(stated)))
    degrees = _columns()[columns]
    residual = np.abs(action[:, columns] - modes[:, columns] * [stated[each] for each in degrees]).max(axis=0)
    series = list(_spectrum(name, stated, (modes * action).mean(axis=0)[::2], bound.max()))
    title = f"Eigenvalues of the operator on {_GRID:,} equally spaced angles"
    figure = Plot(title, "frequency k", "eigenvalue (zeros left out)", series, log_y=True)
    labels = [f"k = {degree}" for degree in degrees]
    return agree("AΦ − ΦΛ", residual, 0, bound[columns], labels=labels, figures=[figure])


def integrated(name: str, dim: int, max_degree: int, context: Context) -> tuple[np.ndarray, float]:
    """μ_0, …, μ_K by Gauss–Legendre quadrature in θ, and a bound on their error."""
    import torch
    from scipy.special import roots_legendre

    from numerics.spheres.harmonics import gegenbauer

    # The integrand is entire, of bandwidth about K + d. On this many nodes only rounding is left: that of the
    # sum, of the power, and of the recurrence, which grows like K².
    count, device = 2 * (max_degree + dim) + 40, context.stream("nodes").device
    nodes, weights = (torch.from_numpy(each).to(device) for each in roots_legendre(count))
    angles = math.pi * (nodes + 1) / 2
    weights = weights * angles.sin() ** (dim - 1)
    heights = torch_kernel(name).function(angles)
    eigenvalues = (weights * heights) @ gegenbauer(angles.cos(), dim, max_degree) / weights.sum()
    rounding = 8 * (count + dim + max_degree**2) * sys.float_info.epsilon * float(heights.abs().max())
    return eigenvalues.cpu().numpy(), rounding


def by_quadrature(statements: Sequence[Eigenvalues], context: Context) -> Evidence:
    rows: dict[str, tuple[float, float, float]] = {}
    series: list[Series] = []
    for statement in statements:
        name = str(statement.kernel)
        for dim in (1, 2, 3, 9):
            measured, bound = integrated(name, dim, 12, context)
            stated = _stated(statement, dim, 12)
            rows |= {f"{name}, d = {dim}, k = {i}": (measured[i], stated[i], bound) for i in stated}
            series += _spectrum(name, stated, measured, bound) if dim == 2 else []
    figure = Plot("Eigenvalues on S²", "degree k", "eigenvalue (zeros left out)", series, log_y=True)
    return agree("E[κ P_k]", *zip(*rows.values(), strict=True), labels=list(rows), figures=[figure])


def harmonic_quotients(stream: "Stream", trials: int, *, kernel: "Kernel") -> "Tensor":
    """For each degree, the mean of κ(x, x′) Y(x) Y(x′) over its harmonics and pairs of distinct points."""
    import torch

    from numerics.operators.products import sphere_operator
    from numerics.spheres.harmonics import spherical_harmonics
    from numerics.spheres.samples import sphere_points

    points = sphere_points(stream, trials, _SAMPLES, dim=_SAMPLED_DIM)
    harmonics = spherical_harmonics(points, _SAMPLED_DEGREE)
    diagonal = kernel.function(points.new_zeros(1)) * harmonics / _SAMPLES
    quotients = (harmonics * (sphere_operator(kernel, points) @ harmonics - diagonal)).sum(1) / (_SAMPLES - 1)
    sizes = [multiplicity(_SAMPLED_DIM, degree) for degree in range(_SAMPLED_DEGREE + 1)]
    return torch.stack([part.mean(dim=1) for part in quotients.split(sizes, dim=1)], dim=1)


def on_random_points(statements: Sequence[Eigenvalues], context: Context) -> Evidence:
    columns: list[np.ndarray] = []
    targets: dict[str, float] = {}
    for statement in statements:
        name, trials = str(statement.kernel), context.pick(quick=1000, full=20_000)
        quotients = context.sample(
            name, harmonic_quotients, trials=trials, batch=100, kernel=torch_kernel(name)
        )
        stated = _stated(statement, _SAMPLED_DIM, _SAMPLED_DEGREE)
        columns.append(quotients[:, list(stated)])
        targets |= {f"{name}, k = {degree}": each for degree, each in stated.items()}
    quantity = "the sampled operator on a harmonic of S²"
    return mean_equals(
        quantity, np.hstack(columns), list(targets.values()), context.alpha, labels=list(targets)
    )
