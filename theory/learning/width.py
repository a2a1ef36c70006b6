"""The block B_m of the thesis's network at its start: its mean, its second moments, and its eigenspaces.

B_m is a mean of m one-neuron matrices. A neuron with w = ρ(cos ψ, sin ψ) is on where |φ − ψ| < π/2, so in
the basis exp(ipφ) its entry (p, q) is exp(−i(p−q)ψ) (ρ² O_pq + a² J_pq).
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import sympy
from flint import arb, ctx
from sympy import Eq, Expr, Function, Integral, Le, Poly, Rational, S, Symbol, cos, pi, sin

from theory.arithmetic.balls import enclosed, in_balls
from theory.errors import InputError
from theory.exact.general_term import Branch, GeneralTerm
from theory.kernels.views import term_of
from theory.proofs.derivation import Derivation
from theory.proofs.lemmas import CALCULUS, EXPECTATION, PERTURBATION, POLAR_GAUSSIAN
from theory.symbols import j, k
from theory.terms.values import ends

_a, _w1, _w2, _v = sympy.symbols("a w_1 w_2 v", real=True)
_radius = Symbol("rho", positive=True)
_frequency = Symbol("nu", integer=True, nonzero=True)
_p, _q = sympy.symbols("p q", integer=True)
_O, _J = sympy.symbols("O J", real=True)
_BITS = 64
_GAP_SHARE = Rational(1, 100)  # of λ_k, which no eigenvalue in the tail of the sum may reach


@dataclass(frozen=True)
class _Neuron:
    """Over the arc, exp(iνv) has the mean ``arc``; ``mean`` and ``square`` are moments in O and J."""

    arc: Expr
    arc_at_zero: Expr
    mean: Expr
    square: Expr
    derivation: Derivation


@cache
def _neuron() -> _Neuron:
    derivation = Derivation()
    arc, arc_at_zero = (_mean(cos(nu * _v), pi / 2, derivation) for nu in (_frequency, S.Zero))
    derivation.equal("so sines add nothing over the arc", _mean(sin(_frequency * _v), pi / 2, derivation), 0)
    _, cos_cos, sin_sin = _mixed(lambda nu: cos(nu * _v), _p)
    _, cos_sin, minus_sin_cos = _mixed(lambda nu: sin(nu * _v), _p)
    for product, waves in (
        (cos(_v) * cos(_p * _v), cos_cos),
        (sin(_v) * sin(_p * _v), sin_sin),
        (cos(_v) * sin(_p * _v), cos_sin),
        (sin(_v) * cos(_p * _v), -minus_sin_cos),
    ):
        derivation.equal("an input mixes neighbouring frequencies", product, waves)

    # On its arc, at v = φ − ψ. The weights are taken along and across w, a rotation that keeps ⟨∇f, ∇f⟩.
    along, across, bias = sympy.symbols("w_along w_across b", real=True)
    output = _a * (along * cos(_v) + across * sin(_v) + bias)
    gradient = [output.diff(x).subs({along: _radius, across: 0, bias: 0}) for x in (_a, along, across, bias)]
    gate, even, odd = (Function(name) for name in ("s", "c", "t"))

    def coefficient(part: Expr, degree: Expr) -> Expr:
        """Up to a phase that is the same at every degree, and so cancels."""
        one, cosine, sine = (Poly(part, cos(_v), sin(_v)).coeff_monomial(x) for x in (1, cos(_v), sin(_v)))
        return one * gate(degree) + cosine * even(degree) + sine * odd(degree)

    outer, inner = _products(*([f(degree) for f in (gate, even, odd)] for degree in (_p, _q)))
    entry = _radius**2 * _O + _a**2 * _J
    derivation.equal(
        "one neuron's entry, less its phase, is ρ²O + a²J; s, c and t are the means of cos pv, "
        "cos v cos pv and sin v sin pv over the arc",
        sum(coefficient(part, _p) * coefficient(part, _q) for part in gradient),
        entry.subs({_O: outer, _J: inner}),
    )
    mean, square = (_expectation(entry**power, derivation) for power in (1, 2))
    phase = [_mean(wave(_frequency * _v), pi, derivation) for wave in (cos, sin)]
    derivation.cite(
        POLAR_GAUSSIAN,
        "off the diagonal, the phase exp(−i(p−q)ψ) is independent of the rest and averages to 0",
        Eq(Function("E")(Function("B")(_p, _q)), derivation.equal("mean phase", sum(x**2 for x in phase), 0)),
    )
    return _Neuron(arc, arc_at_zero, mean, square, derivation)


def _mixed(at: Callable[[Expr], Expr], degree: Expr) -> list[Expr]:
    below, above = at(degree - 1), at(degree + 1)
    return [at(degree), (below + above) / 2, (below - above) / 2]


def _mean(wave: Expr, half_width: Expr, derivation: Derivation) -> Expr:
    """The integral over [−h, h], over 2π."""
    primitive = sympy.integrate(wave, _v)
    wave = derivation.derivative("an antiderivative", primitive, _v, wave)
    value = primitive.subs(_v, half_width) - primitive.subs(_v, -half_width)
    integral = Integral(wave, (_v, -half_width, half_width))
    derivation.cite(CALCULUS, "at a whole frequency", Eq(integral, value, evaluate=False))
    return value / (2 * pi)


def _expectation(polynomial: Expr, derivation: Derivation) -> Expr:
    terms = Poly(polynomial.subs(_radius**2, _w1**2 + _w2**2), _a, _w1, _w2).terms()
    total = sum(c * sympy.prod((1 - n % 2) * sympy.factorial2(n - 1) for n in powers) for powers, c in terms)
    derivation.cite(
        EXPECTATION,
        "a, w₁ and w₂ are independent standard normals, and ρ² = w₁² + w₂²",
        Eq(Function("E")(polynomial), total, evaluate=False),
    )
    return total


def _products(left: list[Expr], right: list[Expr]) -> tuple[Expr, Expr]:
    """O and J, from (s, c, t) at two degrees."""
    return left[1] * right[1], sum(x * y for x, y in zip(left, right, strict=True))


def _coefficients(degree: Expr) -> list[Expr]:
    """(s, c, t) at a whole number, or at ±(first + 2j) with first ≥ 2, where no neighbour is 0."""
    neuron = _neuron()

    def arc(nu: Expr) -> Expr:
        return neuron.arc_at_zero if nu == 0 else sympy.expand_trig(neuron.arc.subs(_frequency, nu).expand())

    return _mixed(arc, degree)


def _moment(polynomial: Expr, p: Expr, q: Expr) -> Expr:
    outer, inner = _products(_coefficients(sympy.sympify(p)), _coefficients(sympy.sympify(q)))
    return sympy.factor(polynomial.subs({_O: outer, _J: inner}).expand().subs((-1) ** (2 * j), 1))


@cache
def mean_block() -> GeneralTerm:
    """The diagonal of E[B_m], for every degree and width. The derivation shows that the rest is 0."""
    neuron, derivation = _neuron(), Derivation()
    derivation.include(neuron.derivation)
    branches = []
    for first in range(4):
        degree = first + 2 * j if first >= 2 else S(first)
        value = _moment(neuron.mean, degree, degree)
        derivation.cite(
            EXPECTATION,
            "B_m is a mean of m such neurons",
            Eq(Function("E")(Function("B")(degree, degree)), value, evaluate=False),
        )
        branches.append(Branch(first, sympy.factor(value.subs(j, (k - first) / 2)), alone=first < 2))
    return GeneralTerm(tuple(branches), derivation)


def second_moment(p: int | Expr, q: int | Expr) -> Expr:
    """m·E|B_pq|² for p ≠ q, in the basis exp(ipφ). For p = q it is one neuron's, with its mean left in."""
    return _moment(_neuron().square, p, q)


@cache
def first_order_misalignment(degree: int, top: int) -> arb:
    """The limit of m·E‖P̂_k − P_k‖²_F for the block of the frequencies up to ``top``."""
    if not 0 <= degree <= top:
        raise InputError(f"frequency {degree} is not among 0 to {top}")
    with ctx.workprec(_BITS):
        own, total = enclosed(term_of(mean_block().at(degree))), arb(0)
        for first in range(min(4, top + 1)):
            other = first + 2 * j if first >= 2 else S(first)
            coupling, eigenvalue = (
                in_balls(term_of(x), inputs=(term_of(j),)) for x in _coupling(degree, other)
            )
            for step in range((top - first) // 2 + 1 if first >= 2 else 1):
                if first + 2 * step != degree:
                    total += coupling(arb(step)) / (own - eigenvalue(arb(step))) ** 2
        return total


@cache
def _coupling(degree: int, other: Expr) -> tuple[Expr, Expr]:
    """2 Σ m·E|B_pq|² over p = ±degree and q = ±other, and the eigenvalue at ``other``."""
    moments = (second_moment(p, q) for p in {degree, -degree} for q in {other, -other})
    return sympy.factor(2 * sum(moments)), _moment(_neuron().mean, other, other)


def enclose_misalignment(
    degree: int, derivation: Derivation, *, top: int = 2000
) -> tuple[Rational, Rational]:
    """Bounds on that limit for the whole operator: the sum to ``top``, and that plus a bound on the rest."""
    derivation.include(mean_block().derivation)
    own, rest = mean_block().at(degree), S.Zero
    for first in (top + 1, top + 2):
        start = 2 + first % 2
        coupling, eigenvalue = (x.subs(j, j + (first - start) // 2) for x in _coupling(degree, start + 2 * j))
        q = first + 2 * j
        derivation.at_most(f"λ_q is far below λ_{degree} at q = {q}", eigenvalue, _GAP_SHARE * own)
        # Twice what the first term needs, rounded up; the next step checks it against every term.
        size = Rational(sympy.ceiling(200 * (first - 3) * (first - 1) * coupling.subs(j, 0)), 100)
        left = size / (2 * (q - 3))
        derivation.at_most(
            f"the couplings of {degree} to q = {q} telescope", coupling, left - left.subs(j, j + 1)
        )
        rest += left.subs(j, 0) / ((1 - _GAP_SHARE) * own) ** 2
    with ctx.workprec(_BITS):
        low, high = ends(first_order_misalignment(degree, top))
        high += ends(enclosed(term_of(rest)))[1]
    low, high = Rational(int((low * 1000).floor()), 1000), Rational(int((high * 1000).ceil()), 1000)
    term = Function("M")(_p, _q) / (Function("lambda")(_p) - Function("lambda")(_q)) ** 2
    limit = Function("A")(degree)
    derivation.cite(
        PERTURBATION,
        f"m·E‖P̂_k − P_k‖²_F tends to A(k) = 2 Σ {term} over p = ±k, q ≠ ±k, with M = {_neuron().square}; "
        f"the terms to |q| = {top} are summed in balls",
        sympy.And(Le(low, limit), Le(limit, high)),
    )
    return low, high
