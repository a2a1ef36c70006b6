"""Two entire functions whose plain formulas cancel at 0. Rectifiers' kernels are written with them."""

import math
from typing import Any

from flint import arb

from theory.terms.term import Notion

SINC = Notion("sinc", "sinc(#1)", r"\operatorname{sinc}\left(#1\right)")  # (sin x)/x
SPHERICAL_RATIO = Notion("SphericalRatio", "R(#1)", r"R\left(#1\right)")  # (sin x − x cos x)/x³


def bessel_ratio(order: int, x: Any) -> Any:
    """j_n(x)/xⁿ, of the spherical Bessel function: SINC for n = 0, and SPHERICAL_RATIO for n = 1."""
    return (-x * x / 4).hypgeom_0f1(type(x)(order + 1.5)) / math.prod(range(1, 2 * order + 2, 2))


def _spherical_ratio(x: arb) -> arb:
    if not x.abs_lower() > 2**-6:
        return bessel_ratio(1, x)
    sine, cosine = x.sin_cos()
    return (sine - x * cosine) / (x * x * x)


REAL_RATIOS = {SINC.name: arb.sinc, SPHERICAL_RATIO.name: _spherical_ratio}
