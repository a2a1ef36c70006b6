"""Eigenvalues without a proof: two unrelated quadrature rules, trusted as far as they agree."""

import math
from collections.abc import Callable, Iterator, Sequence

from flint import acb, arb

from theory.arithmetic.balls import COMPLEX, in_balls
from theory.enclosures.analyticity import size_of
from theory.enclosures.moments import (
    absolute_bits,
    conversion_cost,
    cosine_sums,
    from_moments,
    moment_guard,
    sine_integral,
)
from theory.enclosures.pieces import Piece, angle, pieces
from theory.enclosures.quadrature import gauss_rule, weighted
from theory.enclosures.work import afford
from theory.kernels.kernel import Kernel
from theory.terms.precision import precision
from theory.terms.values import about_zero

_SAFETY = 1000  # times the largest disagreement on any moment


class TwoRules:
    """For a kernel that cannot be proved analytic, such as a very deep one. Both can miss a narrow peak."""

    method = "an estimate: Gauss–Legendre and tanh-sinh quadrature agree to these digits"
    rigorous = False

    def __init__(self, kernel: Kernel, dim: int) -> None:
        self._recipe, self._dim, self._size = kernel.recipe, dim, size_of(kernel.recipe)

    def enclose(self, degrees: Sequence[int], bits: int) -> list[arb]:
        dim, top, steps = self._dim, max(degrees), self._recipe.steps
        bits = absolute_bits(dim, top, bits)
        count = 2 * ((top + math.isqrt(dim * bits)) // 2 + bits)
        # Tanh-sinh comes within 2^−bits of the ends, where a formula of t alone loses twice as many.
        working = (1 if steps else 3) * bits + moment_guard(top) + self._size.loss + dim.bit_length() + 64
        with precision(working):
            whole = [piece for piece in pieces(self._recipe.result, bits + 16) if piece.formula is not None]
            each = 4 * math.isqrt(top) + top / 8 + 30 * len(self._recipe.program()) + 100
            products = 5 * count * len(whole) * each + count * count / 8
            afford(working, products=products, sums=conversion_cost(dim, degrees))
            first = self._moments(whole, gauss_rule(count, working), top)
            second = self._moments(whole, list(_tanh_sinh(2 * count, bits + 8)), top)
            gap = max((a - b).abs_upper() for a, b in zip(first, second, strict=True))
            radius = _SAFETY * gap + self._size.scale * arb(2) ** -bits
            return from_moments([moment + about_zero(radius) for moment in second], dim, degrees)

    def _moments(self, parts: list[Piece], rule: list[tuple[arb, arb]], top: int) -> list[arb]:
        weights, angles = [], []
        for piece in parts:
            assert piece.formula is not None
            function: Callable[[acb], acb] = in_balls(piece.formula, self._recipe.steps, COMPLEX)
            middle, half = angle((piece.left + piece.right) / 2), angle((piece.right - piece.left) / 2)
            for node, weight in rule:
                at = (middle + half * node).mid()
                value = function(acb(at))
                angles.append(at)
                weights.append(
                    half
                    * weight
                    * weighted(value.real if value.imag.contains(0) else arb.nan(), at, self._dim)
                )
        total = sine_integral(self._dim)
        return [moment / total for moment in cosine_sums(weights, angles, top)]


def _tanh_sinh(count: int, bits: int) -> Iterator[tuple[arb, arb]]:
    """2·count nodes and weights on [−1, 1], none at 0, which reach to about 2^−bits from the ends."""
    step = arb(math.asinh(bits * math.log(2) / math.pi) / count)
    for i in range(count):
        sinh, cosh = ((i + 0.5) * step).sinh_cosh()
        inner = arb.pi() / 2 * sinh
        node, weight = inner.tanh(), step * arb.pi() / 2 * cosh / inner.cosh() ** 2
        yield from ((node, weight), (-node, weight))
