"""From cosine moments c_j = E[κ cos jθ] to eigenvalues.

P_k(cos θ) is a weighted mean of cos kθ, cos (k−2)θ, … with positive weights. So μ_k is the same mean of the
moments, and errs no more than they do; the three-term recurrence would lose a bit with every degree.
"""

import math
from collections.abc import Sequence

from flint import arb, arb_mat

from theory.arithmetic.multiplicity import multiplicity

_CHUNK = 2048


def absolute_bits(dim: int, top: int, bits: int) -> int:
    """The accuracy in μ_k that gives ``bits`` in μ_k·N(d,k), which is what the trace bounds."""
    return bits + multiplicity(dim, top).bit_length()


def sine_integral(dim: int) -> arb:
    """∫ sin^(d−1) θ dθ over [0, π]."""
    return arb.pi().sqrt() * (arb(dim) / 2).gamma() / (arb(dim + 1) / 2).gamma()


def moment_guard(top: int) -> int:
    """The bits that ``cosine_sums`` loses."""
    return 5 * math.isqrt(top) + 16


def cosine_sums(weights: Sequence[arb], angles: Sequence[arb], top: int) -> list[arb]:
    """Σ w cos jθ for j = a·stride + b ≤ top: a matrix product, by 2 cos x cos y = cos(x+y) + cos(x−y)."""
    stride = math.isqrt(top) + 1
    products = arb_mat(top // stride + 1, stride)
    for start in range(0, len(angles), _CHUNK):
        part, heights = angles[start : start + _CHUNK], list(weights[start : start + _CHUNK])
        small = _chebyshev([arb(1)] * len(part), [angle.cos() for angle in part], stride)
        giant = _chebyshev(heights, [(stride * angle).cos() for angle in part], top // stride + 1)
        products += arb_mat(giant) * arb_mat(small).transpose()
    sums: list[arb] = []
    for j in range(top + 1):
        a, b = divmod(j, stride)
        sums.append(2 * products[a, b] - sums[j - 2 * b] if a and b else products[a, b])
    return sums


def _chebyshev(heights: list[arb], cosines: list[arb], count: int) -> list[list[arb]]:
    rows = [heights, [h * c for h, c in zip(heights, cosines, strict=True)]]
    doubled = [2 * c for c in cosines]
    while len(rows) < count:
        rows.append([c * p - q for c, p, q in zip(doubled, rows[-1], rows[-2], strict=True)])
    return rows[:count]


def conversion_cost(dim: int, degrees: Sequence[int]) -> int:
    return 0 if dim == 1 else 3 * sum(degrees)


def from_moments(moments: Sequence[arb], dim: int, degrees: Sequence[int]) -> list[arb]:
    """The weight of c_(k−2j) is (λ)_j (λ)_(k−j) k! / (j! (k−j)! (2λ)_k), with λ = (d−1)/2."""
    if dim == 1:
        return [moments[k] for k in degrees]
    first = [arb(1)]
    for k in range(max(degrees)):
        first.append(first[-1] * (dim - 1 + 2 * k) / (2 * (dim - 1 + k)))
    values = []
    for k in degrees:
        total = moments[1] if k % 2 else moments[0] / 2
        for j in range(k // 2 - 1, -1, -1):
            total = moments[k - 2 * j] + total * ((dim - 1 + 2 * j) * (k - j)) / (
                (j + 1) * (dim - 3 + 2 * (k - j))
            )
        values.append(2 * first[k] * total)
    return values
