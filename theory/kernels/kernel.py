"""Kernels on the sphere, as functions of the angle θ between two inputs."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import sympy
from flint import acb, arb, ctx
from sympy import Expr, Poly, acos, asin, cos, pi, sin

from theory.arithmetic.balls import COMPLEX, REAL, in_balls
from theory.arithmetic.hermite import HermiteSeries
from theory.arithmetic.programs import Program, Steps
from theory.errors import InputError, OutOfTime
from theory.kernels.gaussian import MOST_ORDER, arc_cosine
from theory.kernels.structure import Structure, TwoLayer, Typed
from theory.kernels.two_layer import NAMES, derive_kernel
from theory.proofs.derivation import Derivation
from theory.proofs.sympy_terms import from_sympy, to_sympy
from theory.proofs.trigonometric import cosine_polynomials
from theory.symbols import t, theta
from theory.terms.term import Name, Term
from theory.worker import in_worker

FROZEN = ("first", "last")

_PROBES = 61


@dataclass(frozen=True)
class Kernel:
    """Made by ``named_kernel``, ``formula_kernel`` or ``network_kernel``.

    ``formula`` is in θ and the symbols that ``steps`` define in turn. ``diagonal``, if given, is its value at
    θ = 0. If ``parity`` is 0 or 1, only degrees of that parity can have an eigenvalue.
    """

    name: str
    formula: Expr
    steps: Steps = ()
    diagonal: Expr | None = None
    parity: int | None = None
    given: Structure | None = field(default=None, compare=False)

    @property
    def structure(self) -> Structure:
        return self.given or Typed(from_sympy(self.formula))

    @property
    def term(self) -> Term:
        """The kernel as statements name it."""
        return self.structure.term

    @property
    def explicit(self) -> Term | None:
        """One plain term in theta, unless the kernel is deep or a series."""
        return None if self.steps else from_sympy(self.formula)

    @property
    def expression(self) -> Expr | None:
        """The kernel as one expression in θ, if it has one of usable size."""
        return None if self.steps else self.formula

    @property
    def is_series(self) -> bool:
        return self.has(HermiteSeries)

    def has(self, *patterns: type | Expr) -> bool:
        return any(part.has(*patterns) for part in (self.formula, *(value for _, value in self.steps)))

    @cached_property
    def trace(self) -> Expr:
        """κ at θ = 0, which is Σ μ_k N(d,k). Exact, or to 30 digits if that takes steps."""
        if self.diagonal is None:
            return self.formula.subs(theta, 0)
        if self.diagonal.is_number:
            return self.diagonal
        with ctx.workprec(160 + 8 * len(self.steps)):
            return sympy.Float(self.enclosed_trace().mid().str(30, radius=False), 30)

    def enclosed_trace(self) -> arb:
        """The same as a ball, at the working precision."""
        if not self.steps:
            return in_balls(self.trace, inputs=())()
        constants = tuple(step for step in self.steps if step[0].is_positive)
        return Program(self.diagonal, constants, (), REAL, REAL)()


def named_kernel(name: str, *, frozen: str | None = None) -> Kernel:
    """A two-layer ReLU kernel, or ``arccosN``: E[(w·x)₊^N (w·x′)₊^N].

    ``frozen`` keeps the "first" or the "last" layer of a ``relu-ntk`` kernel from being trained.
    """
    order = re.fullmatch(r"arccos([0-9]{1,4})", name)
    if name in ("ntk", "nngp"):
        raise InputError(f"{name} needs a network: make it with theory.network_kernel({name!r}, depth=…)")
    if name not in NAMES and not order:
        known = ", ".join((*NAMES[:2], f"… arccos{MOST_ORDER}", *NAMES[2:]))
        raise InputError(f"unknown kernel {name!r}: use {known}, ntk or nngp")
    if order:
        if frozen is not None:
            raise InputError(f"{name} has no layer to freeze: use ntk or one of the relu-ntk kernels")
        return Kernel(name, arc_cosine(int(order[1]), Derivation()), given=TwoLayer(name))
    whole = derive_kernel(name, Derivation())
    if frozen is None:
        return Kernel(name, whole, given=TwoLayer(name))
    require_layer(frozen)
    # The last layer's gradient is the features, and of the two layers only their kernel contains sin θ.
    features = arc_cosine(1, Derivation())
    last = features * _sine_part(whole) / _sine_part(features)
    formula = last if frozen == "first" else (whole - last).expand()
    return Kernel(f"{name}, {frozen} layer frozen", formula, given=TwoLayer(name, frozen))


def require_layer(frozen: str) -> None:
    if frozen not in FROZEN:
        raise InputError(f"the frozen layer is {' or '.join(FROZEN)}, not {frozen!r}")


def _sine_part(expression: Expr) -> Expr:
    parts = cosine_polynomials(expression)
    assert parts is not None
    return parts[2]


def formula_kernel(text: str) -> Kernel:
    """A kernel from a formula in ``t`` = cos θ or ``theta``. The text is read, never executed."""
    from theory.notation.formulas import read_term

    angle = Name("theta")
    formula = read_term(text, {"t": Term("cos", angle), "theta": angle})
    return typed_kernel(" ".join(text.split()), formula)


def typed_kernel(name: str, formula: Term) -> Kernel:
    """From a formula in theta."""
    expression = to_sympy(formula, {"theta": theta})
    expression = expression.xreplace({acos(cos(theta)): theta, asin(cos(theta)): pi / 2 - theta})
    expression = expression.replace(lambda node: node.is_Pow and not node.exp.is_Integer, _rooted)
    _require_real(expression)
    diagonal = _value_at(expression, sympy.S.Zero)
    _value_at(expression, pi)
    mirrored = expression.subs(theta, pi - theta)
    parity = 0 if mirrored == expression else 1 if mirrored == -expression else None
    return Kernel(name, expression, diagonal=diagonal, parity=parity, given=Typed(formula))


def _rooted(power: Expr) -> Expr:
    """Take 1 ± cos θ out of a root as squares of sines, so that √(2 − 2t) is seen to be analytic in θ."""
    base = power.base.xreplace({cos(theta): t})
    if base.free_symbols != {t} or not base.is_polynomial(t) or _degree_bound(base) > 64:
        return power
    rest, taken = Poly(base, t), sympy.S.One
    for factor, scale, wave in (
        (1 - t**2, 1, sin(theta)),
        (1 - t, 2, sin(theta / 2)),
        (1 + t, 2, cos(theta / 2)),
    ):
        while not rest.is_zero and rest.rem(Poly(factor, t)).is_zero:
            rest, taken = scale * rest.quo(Poly(factor, t)), taken * wave ** (2 * power.exp)
    return power if taken == 1 else taken * rest.as_expr().xreplace({t: cos(theta)}) ** power.exp


def _degree_bound(polynomial: Expr) -> int:
    if not polynomial.has(t) or polynomial == t:
        return int(polynomial == t)
    if polynomial.is_Pow:
        return int(polynomial.exp) * _degree_bound(polynomial.base)
    return (max if polynomial.is_Add else sum)(map(_degree_bound, polynomial.args))


def _require_real(expression: Expr) -> None:
    if expression.has(sympy.I, sympy.zoo, sympy.nan, sympy.oo, -sympy.oo):
        raise InputError("the kernel is not real and finite")
    with ctx.workprec(256):
        function = in_balls(expression, arithmetic=COMPLEX)
        for i in range(1, _PROBES):
            angle = arb.pi() * i / _PROBES
            value = function(acb(angle))
            if not (value.is_finite() and value.imag.contains(0)):
                where = f"theta = {float(angle):.3g}, t = {float(angle.cos()):.3g}"
                roots = [power for power in expression.atoms(sympy.Pow) if not power.exp.is_Integer]
                hint = ": for a root of a negative number, write as in sign(t)*abs(t)^(1/3)"
                negative = any(in_balls(root.base)(angle) < 0 for root in roots)
                raise InputError(f"the kernel is not real and finite at {where}{hint * negative}")


def as_written_at(expression: Expr, angle: Expr) -> Expr | None:
    """None where the formula does not read as a finite number."""
    try:
        value = expression.subs(theta, angle)
    except ValueError:  # max and min refuse 0/0
        return None
    return None if value.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo, sympy.AccumBounds) else value


def _limit(expression: Expr, end: Expr) -> Expr | None:
    def inside(node: Expr) -> Expr:  # SymPy takes no limit through max or min, which are continuous
        return node.func(*(_limit(part, end) for part in node.args))

    try:
        if expression.has(sympy.Max, sympy.Min):
            return expression.replace(lambda n: isinstance(n, sympy.Max | sympy.Min), inside).subs(theta, end)
        return sympy.limit(expression, theta, end, "+" if end == 0 else "-")
    except (ValueError, TypeError, NotImplementedError, sympy.PoleError):
        return None


def _value_at(expression: Expr, end: Expr) -> Expr:
    """At θ = 0 or π. Where the formula reads 0/0 there, its limit."""
    value = as_written_at(expression, end)
    if value is None:
        with suppress(OutOfTime):
            value = in_worker(_limit, expression, end, seconds=5)
    if value is None or value.has(sympy.AccumBounds, sympy.Limit) or not value.evalf().is_real:
        raise InputError(f"the kernel is not real and finite at theta = {end}, t = {cos(end)}")
    return value
