"""Reading a sampled spectrum: its degrees, where it can be cut, and how a target is fitted."""

from collections.abc import Sequence

import torch
from torch import Tensor

from numerics.operators.eigenpairs import Eigenpairs
from numerics.spheres.harmonics import spherical_harmonics

# Sampling splits a double eigenvalue by χ₂ standard errors, which passes 5 four times in a million.
STABLE_ERRORS = 5.0
_FEWEST_POINTS = 30  # for a standard error: two points always estimate it as 0


def degree_bases(points: Tensor, multiplicities: Sequence[int]) -> list[Tensor]:
    """For each degree, an orthonormal basis of its harmonics at the points, made orthogonal to lower degrees.

    A basis has fewer columns than the multiplicity if the points repeat or lie in a subspace.
    """
    known, bases = points[:, :0], []
    for block in spherical_harmonics(points, len(multiplicities) - 1).split(list(multiplicities), dim=1):
        # Half of the digits: a weaker direction would be fixed more by rounding than by the points.
        weakest = torch.finfo(block.dtype).eps ** 0.5 * block.norm()
        left, strengths, _ = torch.linalg.svd(block - known @ (known.T @ block), full_matrices=False)
        basis = left[:, strengths > weakest]
        bases.append(torch.linalg.qr(basis - known @ (known.T @ basis)).Q)
        known = torch.cat([known, bases[-1]], dim=1)
    return bases


def gap_errors(pairs: Eigenpairs) -> Tensor:
    """The standard error of each gap λ_r − λ_(r+1) under resampling of the points, to first order.

    An eigenvalue is the mean of λφ(x)² over the points, with φ = √n·v, so a gap is a mean too.
    """
    contributions = pairs.vectors.square().mul_(pairs.values).diff(dim=1)
    return contributions.sub_(contributions.mean(dim=0)).norm(dim=0)


def stable_cuts(pairs: Eigenpairs) -> list[int]:
    """The ranks r after which the gap is more than sampling and rounding could have opened."""
    if len(pairs.vectors) < _FEWEST_POINTS:
        return []
    stable = -pairs.values.diff() > STABLE_ERRORS * gap_errors(pairs) + 2 * pairs.noise_floor
    return (stable.nonzero()[:, 0] + 1).tolist()


def relative_residuals(shares: Tensor, values: Tensor, step: float, times: Sequence[int]) -> Tensor:
    """‖r_T‖/‖r_0‖ under r ← r − step·A r, given the shares of ‖r_0‖² along eigenvectors of these values."""
    return ((1 - step * values) ** (2 * values.new_tensor(times)[:, None]) @ shares).sqrt()
