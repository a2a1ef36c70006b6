"""Gaussian expectations that have no closed form, as power series in the correlation.

For standard normals of correlation ρ, E[f(Z) f(Z′)] = Σ a_n² ρⁿ, where a_n = E[f(Z) He_n(Z)]/√n! (Mehler).
No term is negative, so what a partial sum lacks at ρ = 1 bounds its error everywhere.
"""

import math
from functools import lru_cache

from flint import acb, arb, arb_mat, ctx

from theory.errors import InputError
from theory.terms.term import Notion

MOST_TERMS = 24_000


class TooManyTerms(InputError):
    pass


# (order, variance, correlation): for σ = tanh and centred normals, E[σ(u) σ(v)] if the order is 0, and
# E[σ′(u) σ′(v)] if it is 1.
TANH_SERIES = Notion("TanhSeries", "T_#1(#2, #3)", r"T_{#1}\left(#2, #3\right)")


def tanh_total(order: int, variance: arb) -> arb:
    """The value at correlation 1."""
    scale = variance.sqrt()

    def integrand(z: acb, _: bool) -> acb:
        value = (scale * z).sech() ** 2 if order else (scale * z).tanh()
        return value * value * (-z * z / 2).exp()

    size = arb(1) if order else variance.min(arb(1))
    end = math.ceil(math.sqrt(1.4 * ctx.prec)) + 1
    tolerance = (size * arb(2) ** -ctx.prec).mid()
    body = acb.integral(integrand, 0, end, abs_tol=tolerance, eval_limit=10**7).real
    # The integrand is below size · z² exp(−z²/2), whose tail is below size · (end + 1) exp(−end²/2).
    tail = size * (end + 1) * (-arb(end * end) / 2).exp()
    return (body + arb(0, tail.upper())) * (2 / arb.pi()).sqrt()


def tanh_coefficients(order: int, variance: arb, bits: int) -> list[arb]:
    """Enough of them to leave a tail of about 2^−bits of the total."""
    # The poles of tanh make a_n² fall like exp(−π√(n/variance)), once n is large.
    decay = bits * math.log(2) + 12
    length = math.ceil(float(variance) * (decay / math.pi) ** 2 + decay / 3)
    if length > MOST_TERMS:
        raise TooManyTerms(
            f"tanh at variance {float(variance):.3g} needs more than {MOST_TERMS:,} Hermite terms: "
            "use smaller standard deviations"
        )
    odd = _odd_coefficients(variance.mid().fmpq(), variance.rad().fmpq(), length // 2 + 1, bits, ctx.prec)
    series = [arb(0)] * (2 * len(odd))
    if order:
        series[::2] = [(2 * i + 1) * a * a / variance for i, a in enumerate(odd)]
    else:
        series[1::2] = [a * a for a in odd]
    return series


@lru_cache(maxsize=2)
def _odd_coefficients(middle: object, radius: object, count: int, bits: int, precision: int) -> list[arb]:
    """|a_n| for n = 1, 3, …. With s² the variance, s·√n!·|a_n| = ∫ ξⁿ exp(−ξ²/2) / sinh(πξ/2s) dξ over ξ > 0.

    That follows from the Fourier transform of tanh. The integrand is even, and analytic for |Im ξ| < 2s, so
    the trapezoid rule of step δ errs on the whole line by at most 2M/(exp(2πs/δ) − 1), where M bounds the
    integral of its modulus along Im ξ = s. There |sinh| = cosh(π Re ξ/2s), so M ≤ 2s·exp(s²)·√n!.
    """
    variance = arb(middle, arb(radius).upper())
    s, pi = variance.sqrt(), arb.pi()
    decay = (bits + 16) * arb.const_log2() - s.min(arb(1)).log()
    step = (2 * pi * s / (decay + variance)).mid()
    error = 2 * variance.exp() / (2 * pi * s / step).expm1()
    reach = (2 * s * decay / pi).min(arb(2 * count).sqrt() + (2 * decay).sqrt())
    nodes = [i * step for i in range(1, math.ceil(float((reach / step).mid())) + 1)]
    # ξⁿ exp(−ξ²/2)/√n! is at most 1, and beyond √n at most exp(−(ξ − √n)²/2).
    beyond = (nodes[-1] - arb(2 * count).sqrt()).max(arb(0))
    error += (-beyond * beyond / 2).exp() * 4 / pi / (pi * nodes[-1] / (2 * s)).expm1()

    weights = [step / s * x * (-x * x / 2).exp() / (pi * x / (2 * s)).sinh() for x in nodes]
    sums = _power_sums(weights, [x * x for x in nodes], count)
    sums[0] += step / pi  # half the weight of the node ξ = 0
    return [total / arb.fac_ui(2 * i + 1).sqrt() + arb(0, error.upper()) for i, total in enumerate(sums)]


def _power_sums(weights: list[arb], points: list[arb], count: int) -> list[arb]:
    """Σ w·x^i for i < count. Small and giant steps in i leave most of the work to one matrix product."""
    stride = math.isqrt(count) + 1
    small = [[arb(1)] * len(points)]
    for _ in range(stride):
        small.append([power * x for power, x in zip(small[-1], points, strict=True)])
    leap, giant = small.pop(), [weights]
    while len(giant) * stride < count:
        giant.append([power * x for power, x in zip(giant[-1], leap, strict=True)])
    return (arb_mat(giant) * arb_mat(small).transpose()).entries()[:count]
