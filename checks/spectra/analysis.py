"""From eigenpairs to the rows of a result. A target has length one, so squared coefficients are shares."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import torch
from torch import Tensor

from checks.spectra.result import Degree, Eigenspace, Residual, Training
from numerics.operators.eigenpairs import Eigenpairs
from numerics.operators.products import Operator
from numerics.operators.spectra import relative_residuals

_TIMES = (0, *(10**power for power in range(7)))


def by_degree(
    operator: Operator,
    pairs: Eigenpairs,
    bases: Sequence[Tensor],
    theory: Sequence[Degree],
    target: Tensor | None,
) -> tuple[Degree, ...]:
    """Matched by overlap and not by rank, so degrees may come in any order, tie or vanish."""
    degrees = list(theory)
    joined = torch.cat(list(bases), dim=1)
    quotients = (joined * (operator @ joined)).sum(dim=0).split([basis.shape[1] for basis in bases])
    for k, (basis, values) in enumerate(zip(bases, quotients, strict=True)):
        mean = float(values.mean()) if len(values) else None
        # Eigenvectors of the eigenvalue 0 are arbitrary, so none of them is assigned.
        inside = ((basis.T @ pairs.vectors).square().sum(dim=0) > 0.5) & (pairs.values != 0)
        degrees[k] = replace(
            theory[k],
            empirical=0.0 if mean is not None and abs(mean) <= pairs.noise_floor else mean,
            dimension=len(values),
            ranks=tuple((inside.nonzero()[:, 0] + 1).tolist()),
            target_share=None if target is None else float((target @ basis).square().sum()),
        )
    return tuple(degrees)


def eigenspaces(pairs: Eigenpairs, cuts: Sequence[int], target: Tensor | None) -> tuple[Eigenspace, ...]:
    values, size = pairs.values.tolist(), len(pairs.vectors)
    shares = None if target is None else _shares(pairs, target)
    return tuple(
        Eigenspace(
            first=start + 1,
            last=end,
            largest=values[start],
            smallest=values[end - 1] if end <= len(values) else None,
            gap=values[end - 1] - values[end] if end < size else None,
            target_share=None if shares is None else float(shares[start:end].sum()),
        )
        for start, end in pairwise([0, *cuts, size])
    )


def training(pairs: Eigenpairs, target: Tensor) -> Training | None:
    """None where descent diverges or never moves."""
    if pairs.indefinite or pairs.values[0] <= 0:
        return None
    step, shares = 1 / float(pairs.values[0]), _shares(pairs, target)
    # What was not computed has eigenvalues between 0 and the last that was.
    low, high = (
        relative_residuals(shares, torch.cat([pairs.values, rest])[: len(shares)], step, _TIMES).tolist()
        for rest in (pairs.values[-1:], pairs.values.new_zeros(1))
    )
    return Training(step, tuple(map(Residual, _TIMES, low, high)))


def _shares(pairs: Eigenpairs, target: Tensor) -> Tensor:
    """One for each eigenvector and, if some were not computed, one more for all of those."""
    coefficients = target @ pairs.vectors
    rest = (target - pairs.vectors @ coefficients).norm()
    return torch.cat([coefficients, rest[None]])[: len(target)].square()
