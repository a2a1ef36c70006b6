"""The range of a term over a small box, by Taylor's theorem.

Plain balls overstate a range in proportion to the box's width, so they cannot tell θ − sin θ from 0 near
θ = 0. A Taylor polynomial at the centre lets its parts cancel first.
"""

import math
from collections.abc import Callable

from flint import acb, acb_poly, acb_series, arb, ctx

from theory.arithmetic.balls import in_balls, log2
from theory.arithmetic.programs import Arithmetic, Operation, Program
from theory.errors import InputError
from theory.terms.functions import whole_power
from theory.terms.precision import precision
from theory.terms.term import Term

ORDERS = (4, 12, 36, 108)


def _primitive(function: Callable[[acb], acb], slope: Operation) -> Operation:
    return lambda x: (slope(x) * x.derivative()).integral() + function(x[0])


def _power(base: acb_series | acb, exponent: acb_series | acb) -> acb_series:
    return (base.log() * exponent).exp()


def _besseli(order: acb, x: acb_series) -> acb_series:
    """2 I′_ν = I_(ν−1) + I_(ν+1)."""
    values = [x[0].bessel_i(order + i) for i in range(-x.prec, x.prec + 1)]
    total, power, rest = acb_series([], prec=x.prec), 1, acb_series([0, *x.coeffs()[1:]], prec=x.prec)
    for count in range(1, x.prec + 1):
        total, power = total + values[len(values) // 2] * power, rest * power
        values = [(a + b) / (2 * count) for a, b in zip(values, values[2:], strict=False)]
    return total


_OWN = ("exp", "log", "sqrt", "sin", "cos", "tan", "atan", "erf", "erfc", "gamma", "rgamma")
# Principal branches, as in the ANALYTIC arithmetic.
JETS = Arithmetic(
    constant=acb,
    whole_power=whole_power,
    functions={
        **{name: getattr(acb_series, name) for name in _OWN},
        "pow": _power,
        "acos": _primitive(acb.acos, lambda x: -(1 - x * x).rsqrt()),
        "acosh": _primitive(acb.acosh, lambda x: (x - 1).rsqrt() * (x + 1).rsqrt()),
        "besseli": _besseli,
    },
)


class TaylorExpansion:
    """Of a term in theta. The caller must have proved it analytic on each box that it asks about.

    ``loss`` is the bits that the term loses everywhere. ``work`` counts products of short balls.
    """

    def __init__(self, function: Term) -> None:
        self._function, self.loss, self._first = function, 0, 0
        self._programs: dict[int, Program] = {}
        self.work = 0.0

    def coefficients(self, at: acb, count: int, bits: int) -> list[acb]:
        """f(at), f′(at), f″(at)/2, …. They are not finite if they cannot be had."""
        bits = 64 << max(math.ceil(math.log2((bits + self.loss) / 64)), 0)
        self.work += 4 * self._function.size * count * (1 + (bits / 900) ** 1.6)
        with precision(bits):
            longest, ctx.cap = ctx.cap, count
            try:
                if bits not in self._programs:
                    self._programs[bits] = in_balls(self._function, arithmetic=JETS)
                series = self._programs[bits](acb_series([at, 1], prec=count))
                if series.prec >= count:
                    return [series[i] for i in range(count)]
            except (InputError, ValueError, ZeroDivisionError):  # FLINT's answers to a divisor that may be 0
                pass
            finally:
                ctx.cap = longest
        return [acb(arb.nan(), arb.nan())] * count

    def _enough(self, box: acb, level: int, order: int) -> int:
        """The precision at which rounding at the centre is far below the change across the box."""
        bits = 2 * level + 64
        while bits < (order + 1) * level + 64:
            value, slope = self.coefficients(box.mid(), 2, bits)
            if value.rad() + slope.rad() < slope.abs_lower() * box.rad() * 2**-32:
                break
            bits *= 2
        return bits

    def over(self, box: acb) -> acb:
        """The order is raised until the remainder is no more than the polynomial's own variation."""
        level, best = max(round(-log2(box.rad())), 0), acb(arb.nan(), arb.nan())
        for index, order in list(enumerate(ORDERS))[self._first :]:
            bits = self._enough(box, level, order) + 2 * order
            near = self.coefficients(box.mid(), order, bits)
            far = self.coefficients(box, order + 1, 2 * level + 64)[order]
            with precision(bits + self.loss):
                offset = box - box.mid()
                polynomial, remainder = acb_poly(near)(offset), far * whole_power(offset, order)
                found = polynomial + remainder
            if not found.is_finite() or best.rad() < found.rad():
                break
            best = found
            if remainder.rad() <= polynomial.rad():
                self._first = index if level > 8 else 0
                break
        return best
