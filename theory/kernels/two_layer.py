"""The tangent kernels of two-layer ReLU networks, from the gradient of one neuron."""

from dataclasses import dataclass
from functools import cache

import sympy
from sympy import Add, Eq, Expr, Function, Mul, Poly, S, Symbol, cos, sin, sqrt

from theory.errors import InputError, Unproved
from theory.kernels.gaussian import arc_cosine, tidied
from theory.proofs.derivation import Derivation
from theory.proofs.lemmas import EXPECTATION, LARGE_NUMBERS
from theory.symbols import m, theta

# Coordinates are chosen so that x = (1, 0, …) and x′ = (cos θ, sin θ, 0, …): no other weight has a gradient.
_a, _b, _w1, _w2 = sympy.symbols("a b w_1 w_2", real=True)
_OUTPUTS = sympy.symbols("sigma sigma'", nonnegative=True)  # at x and at x′
_GATES = sympy.symbols("gate gate'", nonnegative=True)


@dataclass(frozen=True)
class _Network:
    """f = scale · Σ a σ(w·x + b) over m neurons with b = 0 at the start; its kernel is unit · ⟨∇f, ∇f⟩."""

    trained: tuple[Symbol, ...]
    scale: Expr = 1 / sqrt(m)
    input_variance: Expr = S.One
    output_variance: Expr = S.One
    unit: Expr = S.One


_NETWORKS = {
    "arccos0": _Network((_b,)),
    "arccos1": _Network((_a,)),
    "relu-ntk": _Network((_a, _w1, _w2, _b)),
    "relu-ntk-nobias": _Network((_a, _w1, _w2)),
    "relu-ntk-he": _Network((_a, _w1, _w2), sqrt(m), input_variance=2 / m, output_variance=1 / m, unit=1 / m),
}
NAMES = tuple(_NETWORKS)


def derive_kernel(name: str, derivation: Derivation) -> Expr:
    """The expected tangent kernel at initialisation, in θ. It is the same at every width."""
    if name not in _NETWORKS:
        raise InputError(f"unknown kernel {name!r}; the two-layer kernels are {', '.join(NAMES)}")
    kernel, steps = _kernel(name)
    derivation.include(steps)
    return kernel


@cache
def _kernel(name: str) -> tuple[Expr, Derivation]:
    derivation, network = Derivation(), _NETWORKS[name]
    mean = _expectation(_neuron_term(network, derivation), network, derivation)
    return derivation.rewrite(f"the kernel {name}", mean, tidied(mean)), derivation


def mean_square_error(name: str, derivation: Derivation) -> Expr:
    """E[(K_m − κ)²] in θ and m, where K_m is the tangent kernel of one network of width m."""
    kernel, network = derive_kernel(name, derivation), _NETWORKS[name]
    variance = _expectation(_neuron_term(network, Derivation()) ** 2, network, derivation) - kernel**2
    error = Function("E")((Function("K_m")(theta) - Function("kappa")(theta)) ** 2)
    derivation.cite(LARGE_NUMBERS, "K_m is a mean of m such terms", Eq(error, variance / m, evaluate=False))
    return variance / m


def _neuron_term(network: _Network, derivation: Derivation) -> Expr:
    """m times one neuron's share of the kernel, so that the kernel is the mean of m of these."""
    gradients = []
    for output, gate, (x1, x2) in zip(_OUTPUTS, _GATES, ((1, 0), (cos(theta), sin(theta))), strict=True):
        z, neuron = _w1 * x1 + _w2 * x2 + _b, network.scale * _a * output
        gradients.append([neuron.diff(p) + neuron.diff(output) * gate * z.diff(p) for p in network.trained])
    products = [Mul(u, v, evaluate=False) for u, v in zip(*gradients, strict=True) if u != 0]
    term = Mul(m * network.unit, Add(*products, evaluate=False), evaluate=False)
    reason = (
        f"a neuron's gradients in {', '.join(map(str, network.trained))} at x, times those at x′, "
        "times m (sigma is σ(w·x), gate is σ′(w·x))"
    )
    return derivation.equal(reason, term, term.doit().expand())


def _expectation(polynomial: Expr, network: _Network, derivation: Derivation) -> Expr:
    """Of a polynomial in a, σ and the gates. A gate is 0 or 1, and is 1 wherever σ is not 0."""
    total = S.Zero
    for (power, order, other, *gates), coefficient in Poly(polynomial, _a, *_OUTPUTS, *_GATES).terms():
        if power % 2 or order != other or not (order or all(gates)):
            raise Unproved(f"{polynomial} has a term that is no arc-cosine kernel")
        output_moment = sympy.factorial2(power - 1) * network.output_variance ** (power // 2)
        total += coefficient * output_moment * network.input_variance**order * arc_cosine(order, derivation)
    derivation.cite(
        EXPECTATION,
        f"a ~ N(0, {network.output_variance}) is independent of w, of variance {network.input_variance}",
        Eq(Function("E")(polynomial), total, evaluate=False),
    )
    return total
