"""The NNGP and tangent kernels of fully connected networks, in the convention of neural-tangents.

With inputs of norm √(d+1), S₀ = T₀ = w²t + b². Each hidden layer, with (u, v) normal of covariance S, makes

    S ← w² E[σ(u) σ(v)] + b²,        T ← S + w² E[σ′(u) σ′(v)] T.
"""

from dataclasses import dataclass, field
from typing import TypeAlias

import sympy
from sympy import Expr, S, Symbol, asin, cos, sin, sqrt

from theory.arithmetic.hermite import HermiteSeries
from theory.errors import InputError
from theory.kernels.activations import ACTIVATIONS, Rectifier, Smooth
from theory.kernels.kernel import Kernel, require_layer
from theory.kernels.structure import Layers
from theory.notation.formulas import read_term
from theory.proofs.sympy_terms import to_sympy
from theory.statements.notions import DEFAULT_SLOPE
from theory.symbols import theta
from theory.terms.term import ZERO, Term

KINDS = ("ntk", "nngp")
MOST_DEPTH = 128
MOST_STD = 100

Constant: TypeAlias = str | int | float | Expr | Term


@dataclass
class _Steps:
    """Symbols that do not depend on θ are marked positive."""

    taken: list[tuple[Symbol, Expr]] = field(default_factory=list)

    def constant(self, name: str, value: Expr) -> Expr:
        return value if value.is_Rational else self._named(Symbol(name, positive=True), value)

    def function(self, name: str, value: Expr) -> Expr:
        return self._named(Symbol(name), value)

    def _named(self, symbol: Symbol, value: Expr) -> Symbol:
        self.taken.append((symbol, value))
        return symbol


def network_kernel(
    kind: str,
    *,
    depth: int = 1,
    activation: str = "relu",
    weight_std: Constant = "sqrt(2)",
    bias_std: Constant = 0,
    slope: Constant | None = None,
    frozen: str | None = None,
) -> Kernel:
    """The "ntk" or "nngp" of ``depth`` hidden layers. A decimal such as 0.1 is exact.

    ``slope`` is that of leaky-relu, by default 0.1. ``frozen`` keeps the "first" or "last" layer untrained.
    """
    if kind not in KINDS:
        raise InputError(f"a network's kernel is {' or '.join(KINDS)}, not {kind!r}")
    if not 1 <= depth <= MOST_DEPTH:
        raise InputError(f"the depth must be from 1 to {MOST_DEPTH}, not {depth}")
    if frozen is not None:
        require_layer(frozen)
        if kind == "nngp":
            raise InputError("the nngp has no trained layer to freeze: use ntk")
    sigma = _activation(activation, slope)
    weight, bias = _number("weight std", weight_std, MOST_STD), _number("bias std", bias_std, MOST_STD)
    if weight == 0:
        raise InputError("the weight std must be positive")

    leak = f" of slope {sigma.slope}" if isinstance(sigma, Rectifier) and sigma.slope else ""
    name = f"{kind} of depth {depth}, {activation}{leak}, weight std {weight}, bias std {bias}"
    name += f", {frozen} layer frozen" if frozen else ""
    leaky = DEFAULT_SLOPE if activation == "leaky-relu" else ZERO
    numbers = leaky if slope is None else _term(slope), _term(weight_std), _term(bias_std)
    layers = Layers(kind, depth, activation, *numbers, frozen)
    steps = _Steps()
    formula, diagonal = _recursion(kind, depth, sigma, weight**2, bias**2, frozen, steps)
    parity = 1 if isinstance(sigma, Smooth) and sigma.odd and bias == 0 else None
    if depth > 1 or any(value.has(HermiteSeries) for _, value in steps.taken):
        return Kernel(name, formula, tuple(steps.taken), diagonal, parity, layers)
    for symbol, value in reversed(steps.taken):
        formula, diagonal = formula.xreplace({symbol: value}), diagonal.xreplace({symbol: value})
    return Kernel(name, formula, diagonal=diagonal, parity=parity, given=layers)


def _recursion(
    kind: str, depth: int, sigma: Smooth | Rectifier, w2: Expr, b2: Expr, frozen: str | None, steps: _Steps
) -> tuple[Expr, Expr]:
    """The kernel, and its value at θ = 0."""
    variance = steps.constant("q0", w2 + b2)
    covariance = steps.function("S0", w2 * cos(theta) + b2)
    tangent, tangent_at_0 = (S.Zero, S.Zero) if frozen == "first" else (covariance, variance)
    # 1 − cos(angle) = 2·sin²(angle/2), so a rectifier's next angle needs no arccosine of a number near 1.
    angle = theta if b2 == 0 else 2 * asin(sqrt(w2 / variance) * sin(theta / 2))
    for layer in range(1, depth + 1):
        if isinstance(sigma, Rectifier):
            angle = steps.function(f"theta{layer}", angle)
            value, value_at_0 = (variance * sigma.dual(each) for each in (angle, S.Zero))
            gate, gate_at_0 = (sigma.derivative_dual(each) for each in (angle, S.Zero))
        else:
            correlation = steps.function(f"rho{layer}", covariance / variance)
            value, value_at_0 = (sigma.dual(variance, each) for each in (correlation, S.One))
            gate, gate_at_0 = (sigma.derivative_dual(variance, each) for each in (correlation, S.One))
        previous, variance = variance, steps.constant(f"q{layer}", w2 * value_at_0 + b2)
        trained = not (frozen == "last" and layer == depth)
        if trained:
            covariance = steps.function(f"S{layer}", w2 * value + b2)
        if isinstance(sigma, Rectifier):
            angle = 2 * asin(angle * sqrt(w2 * previous / (2 * variance) * sigma.gap(angle)))
        if kind == "ntk":
            own, own_at_0 = (covariance, variance) if trained else (S.Zero, S.Zero)
            tangent = steps.function(f"T{layer}", own + w2 * gate * tangent)
            tangent_at_0 = steps.constant(f"trace{layer}", own_at_0 + w2 * gate_at_0 * tangent_at_0)
    return (tangent, tangent_at_0) if kind == "ntk" else (covariance, variance)


def _activation(name: str, slope: Constant | None) -> Smooth | Rectifier:
    if name not in ACTIVATIONS:
        raise InputError(f"unknown activation {name!r}: use {', '.join(ACTIVATIONS)}")
    if slope is None:
        return ACTIVATIONS[name]
    if name != "leaky-relu":
        raise InputError(f"only leaky-relu has a slope, not {name}")
    value = _number("slope", slope, 1)
    if value == 1:
        raise InputError("the slope must be below 1")
    return Rectifier(value)


def _term(given: Constant) -> Term:
    return given if isinstance(given, Term) else read_term(str(given), ())


def _number(name: str, given: Constant, most: int) -> Expr:
    value = to_sympy(_term(given))
    if not (value.is_real and (value == 0 or sympy.Rational(1, 10**6) <= value <= most)):
        raise InputError(f"the {name} must be 0 or lie between 1e-6 and {most}, not {given}")
    return value
