"""A stated limit of a two-layer network's tangent kernel: derived, and measured on real networks."""

import math
import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import sympy
from sympy import Expr

from checks.execution.context import Context
from checks.methods.agreement import agree
from checks.methods.mean import mean_equals
from checks.methods.rate import rate_within
from checks.methods.untyped_proof import Proof
from checks.model.evidence import Evidence
from checks.model.figure import Plot, Series
from theory.exact.asymptotics import leading_term
from theory.kernels.two_layer import derive_kernel, mean_square_error
from theory.proofs.derivation import Derivation
from theory.symbols import m, theta

if TYPE_CHECKING:
    from torch import Tensor

    from numerics.networks.two_layer import TwoLayerNetwork
    from numerics.runtime.streams import Stream

_ANGLES = np.linspace(0, math.pi, 9)
_WIDTHS = (16, 64, 256, 1024)
_LABELS = [f"θ = {i}π/8" for i in range(len(_ANGLES))]


@dataclass(frozen=True)
class KernelLimit:
    """The kernel of the named network is ``formula``, with a root-mean-square error ∝ m^exponent.

    Real networks get an even number of ``inputs``; the proof holds for any.
    """

    network: str
    formula: Expr
    exponent: Expr
    inputs: int


def _prove(derivation: Derivation, statement: KernelLimit) -> str:
    kernel = derive_kernel(statement.network, derivation)
    derivation.conclude("the expected kernel is the stated one", kernel, statement.formula)
    error = mean_square_error(statement.network, derivation)
    # The error is one function of θ times a power of m, so the diagonal, where it is not 0, gives the rate.
    diagonal = derivation.positive("on the diagonal the error is not 0", error.subs(theta, 0))
    power = leading_term(diagonal, m, derivation).exponent
    derivation.equal("at every angle the error has that power of m", error, error.subs(m, 1) * m**power)
    derivation.conclude("the root-mean-square error has the stated power", power / 2, statement.exponent)
    return f"κ(θ=0) = {kernel.subs(theta, 0)}, with mean-square error {diagonal}"


KERNEL_LIMIT = Proof(_prove)


def _network(stream: "Stream", name: str, inputs: int, width: int, seeds: int | None) -> "TwoLayerNetwork":
    from numerics.networks.two_layer import BiasedNetwork, HeNetwork

    build = {"relu-ntk": BiasedNetwork, "relu-ntk-he": HeNetwork}[name]
    return build(stream, inputs=inputs, width=width, seeds=seeds)


def _points(stream: "Stream", inputs: int) -> "Tensor":
    """At _ANGLES from the first, on a great circle that involves every coordinate."""
    import torch

    first, second = np.ones(inputs), np.resize([1.0, -1.0], inputs)
    points = np.outer(np.cos(_ANGLES), first) + np.outer(np.sin(_ANGLES), second)
    return torch.from_numpy(points / math.sqrt(inputs)).to(stream.device)


def kernel_rows(stream: "Stream", trials: int, *, name: str, inputs: int, width: int) -> "Tensor":
    from numerics.networks.tangent import two_layer_ntk

    network = _network(stream, name, inputs, width, trials)
    return network.kernel_scale * two_layer_ntk(network, _points(stream, inputs))[:, 0]


def _rows(statement: KernelLimit, context: Context, width: int) -> np.ndarray:
    # Narrow networks are cheap, and the moment tests, which read the narrowest, need many.
    trials = context.pick(quick=1, full=8) * max(500, 2**19 // width)
    parameters = {"name": statement.network, "inputs": statement.inputs, "width": width}
    return context.sample(f"m = {width}", kernel_rows, trials=trials, batch=2**16 // width, **parameters)


def _values(formula: Expr, angles: np.ndarray) -> np.ndarray:
    return sympy.lambdify(theta, formula, "numpy")(angles)


def by_autograd(statement: KernelLimit, context: Context) -> Evidence:
    """The matrix products that the statistical checks use give what autograd gives."""
    from numerics.networks.tangent import autograd_ntk, two_layer_ntk

    stream, width = context.stream("autograd"), _WIDTHS[-1]
    network = _network(stream, statement.network, statement.inputs, width, None)
    points = _points(stream, statement.inputs)
    slow, fast = (
        network.kernel_scale * ntk(network, points).cpu().numpy() for ntk in (autograd_ntk, two_layer_ntk)
    )
    rounding = 2 * width * (statement.inputs + 2) * sys.float_info.epsilon * slow.max()
    return agree("the autograd kernel", slow, fast, rounding)


def mean_kernel(statement: KernelLimit, context: Context) -> Evidence:
    fine = np.linspace(0, math.pi, 65)
    series = [Series("limit", fine.tolist(), _values(statement.formula, fine).tolist())]
    for width in (_WIDTHS[0], _WIDTHS[-1]):
        low, middle, high = np.quantile(_rows(statement, context, width), [0.05, 0.5, 0.95], axis=0).tolist()
        series.append(Series(f"m = {width}: 5, 50 and 95 %", _ANGLES.tolist(), middle, "points", low, high))
    return mean_equals(
        "the network's kernel",
        _rows(statement, context, _WIDTHS[0]),
        _values(statement.formula, _ANGLES),
        context.alpha,
        labels=_LABELS,
        figures=[Plot("Real networks against the limiting kernel", "angle θ", "kernel", series)],
    )


def kernel_variance(statement: KernelLimit, context: Context) -> Evidence:
    """The exact finite-width identity behind the rate."""
    width = _WIDTHS[0]
    errors = _rows(statement, context, width) - _values(statement.formula, _ANGLES)
    derived = mean_square_error(statement.network, Derivation()).subs(m, width)
    name = f"the squared error at m = {width}"
    return mean_equals(name, errors**2, _values(derived, _ANGLES), context.alpha, labels=_LABELS)


def kernel_rate(statement: KernelLimit, context: Context) -> Evidence:
    limit = _values(statement.formula, _ANGLES)
    errors = {width: np.abs(_rows(statement, context, width) - limit).mean(axis=1) for width in _WIDTHS}
    return rate_within(
        "kernel error", errors, float(statement.exponent), context.alpha, margin=0.05, size="m"
    )


ON_REAL_NETWORKS = (mean_kernel, kernel_variance, kernel_rate, by_autograd)
