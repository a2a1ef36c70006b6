"""The eigenvalues of the sampled kernel matrix, against the operator's."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import count, product
from typing import TYPE_CHECKING

import numpy as np

from checks.execution.context import Context
from checks.methods.agreement import agree
from checks.methods.mean import mean_at_most, mean_equals
from checks.model.evidence import Evidence
from checks.model.figure import Plot, Series
from checks.model.sources import OURS
from checks.model.untyped import UntypedClaim as Claim
from checks.model.verdict import Verdict
from theory.arithmetic.multiplicity import multiplicity
from theory.kernels.kernel import named_kernel
from theory.spectra.spectrum import eigenvalues

if TYPE_CHECKING:
    from torch import Tensor

    from numerics.operators.kernels import Kernel
    from numerics.runtime.streams import Stream

SPACES = (("relu-ntk", 1), ("relu-ntk-he", 2), ("relu-ntk", 4))


@dataclass(frozen=True)
class Limit:
    """The spectrum of S^(d + ``shift``), each value ``repeats`` times, neared in square like n^−``power``."""

    repeats: Callable[[int, int], int] = multiplicity
    shift: int = 0
    power: int = 1

    def spectrum(self, name: str, dim: int, size: int) -> np.ndarray:
        """Largest first, and at least ``size`` long."""
        values = _leading(name, dim + self.shift, size)
        listed = np.repeat(values, [self.repeats(dim + self.shift, k) for k in range(len(values))])
        return np.pad(np.sort(listed)[::-1], (0, size))


@cache
def _leading(name: str, dim: int, size: int) -> list[float]:
    """Degrees with 4n modes. Within a parity the eigenvalues fall, so the largest n are among them."""
    degree = next(k for k in count() if sum(multiplicity(dim, j) for j in range(k + 1)) >= 4 * size)
    return eigenvalues(named_kernel(name), dim, degree)


def sampled_eigenvalues(stream: "Stream", trials: int, *, kernel: "Kernel", dim: int, size: int) -> "Tensor":
    import torch

    from numerics.operators.products import kernel_matrix
    from numerics.spheres.samples import sphere_points

    matrices = kernel_matrix(kernel, sphere_points(stream, trials, size, dim=dim)) / size
    return torch.linalg.eigvalsh(matrices).flip(-1)


@dataclass(frozen=True)
class Case:
    label: str
    trace: float
    sampled: np.ndarray
    limit: np.ndarray

    @property
    def size(self) -> int:
        return self.sampled.shape[1]

    @property
    def squared_distances(self) -> np.ndarray:
        return ((np.pad(self.sampled, ((0, 0), (0, len(self.limit) - self.size))) - self.limit) ** 2).sum(1)

    @property
    def variance(self) -> float:
        """Of one point's rank-one operator, in the Hilbert–Schmidt norm."""
        return self.trace**2 - float(self.limit @ self.limit)


def _cases(statement: Limit, context: Context) -> list[Case]:
    from checks.spectra.bridge import numeric_kernel

    sizes, trials = context.pick(quick=((16, 64), 400), full=((16, 64, 256), 1000))
    cases = []
    for (name, dim), size in product(SPACES, sizes):
        kernel, label = named_kernel(name), f"{name}, d = {dim}, n = {size}"
        parameters = {"kernel": numeric_kernel(kernel), "dim": dim, "size": size}
        sampled = context.sample(label, sampled_eigenvalues, trials=trials, batch=100, **parameters)
        cases.append(Case(label, float(kernel.trace), sampled, statement.spectrum(name, dim, sizes[-1])))
    return cases


def distance_is_bounded(statement: Limit, context: Context) -> Evidence:
    cases = _cases(statement, context)
    ranks, series = list(range(1, 41)), []
    for case in (case for case in cases if case.size == cases[-1].size):
        series += [
            Series(case.label, ranks, case.sampled[:, :40].mean(axis=0).tolist(), "points", group=case.label),
            Series("theory", ranks, case.limit[:40].tolist(), group=case.label),
        ]
    return mean_at_most(
        "Σ(λ̂ − λ)²",
        np.column_stack([case.squared_distances for case in cases]),
        [case.variance / case.size**statement.power for case in cases],
        context.alpha,
        labels=[case.label for case in cases],
        figures=[
            Plot("Mean sampled eigenvalues, and their limits", "rank", "eigenvalue", series, log_y=True)
        ],
    )


def squares_have_their_mean(statement: Limit, context: Context) -> Evidence:
    """The bound has slack, and this identity has none: E Σ λ̂² = Σ λ² + (κ(1)² − Σ λ²)/n."""
    cases = _cases(statement, context)
    squares = np.column_stack([(case.sampled**2).sum(axis=1) for case in cases])
    stated = [case.limit @ case.limit + case.variance / case.size for case in cases]
    return mean_equals("Σλ̂²", squares, stated, context.alpha, labels=[case.label for case in cases])


def solvers_agree(statement: Limit, context: Context) -> Evidence:
    """Each form of the operator gives the dense eigenvalues, within the two solvers' noise floors."""
    from checks.spectra.bridge import numeric_kernel
    from numerics.operators.eigenpairs import all_eigenpairs, top_eigenpairs
    from numerics.operators.products import DenseOperator, circle_operator, kernel_matrix, sphere_operator
    from numerics.spheres.samples import circle_angles, circle_points

    kernel, stream, size, top = numeric_kernel(named_kernel("relu-ntk")), context.stream("solvers"), 300, 5
    angles = circle_angles(stream, size)
    points = circle_points(angles)
    matrix = kernel_matrix(kernel, points) / size
    dense = all_eigenpairs(matrix)
    operators = (circle_operator(kernel, angles), sphere_operator(kernel, points), DenseOperator(matrix))
    found = [top_eigenpairs(operator, top, stream) for operator in operators]
    return agree(
        "the iterated spectrum",
        [pairs.values.tolist() for pairs in found],
        dense.values[:top].tolist(),
        [[pairs.noise_floor + dense.noise_floor] for pairs in found],
    )


CLAIMS = (
    Claim(
        id="sampling.spectrum",
        title="Sampled eigenvalues approach μ_k, each N(d,k) times",
        text="Sort the eigenvalues λ̂ of K/n, and the μ_k, each repeated N(d,k) times, and pad both with "
        "zeros. On the circle and on spheres, their mean squared distance is at most "
        "(κ(1)² − Σ N(d,k) μ_k²)/n.",
        latex=r"\mathbb{E}\sum_j(\hat\lambda_j-\lambda_j)^2\le\frac{\kappa(1)^2-\sum_k N(d,k)\,\mu_k^2}{n}",
        source=OURS,
        statement=Limit(),
        methods=[distance_is_bounded],
        cross_checks=[squares_have_their_mean, solvers_agree],
        twins={
            "each eigenvalue once": Limit(repeats=lambda dim, degree: 1),
            "d + 1 for d": Limit(shift=1),
            "n⁻² for n⁻¹": Limit(power=2),
        },
        assumptions=["n independent uniform points, and a positive definite kernel"],
        notes=[
            "Sorted eigenvalues are biased, so no single one is compared with its limit. The bound is "
            "the Hoffman–Wielandt inequality, applied to a mean of n rank-one operators."
        ],
        expected=Verdict.CONSISTENT,
    ),
)
