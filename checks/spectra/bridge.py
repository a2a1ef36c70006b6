"""Hand a kernel of ``theory`` to ``numerics``, as a function of tensors and plain numbers."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce

import torch
from flint import arb, ctx
from sympy import S
from torch import Tensor

import numerics.operators.kernels
from theory.arithmetic.balls import REAL
from theory.arithmetic.programs import Arithmetic, Operation, Program
from theory.kernels.kernel import Kernel, as_written_at
from theory.proofs.trigonometric import trigonometric_terms
from theory.symbols import theta

# (sin x − x cos x)/x³ in powers of x². On [0, π] the first term left out is below 1e-21.
_RATIO = [(-1) ** i * (2 * i + 2) / math.factorial(2 * i + 3) for i in range(16)]


def numeric_kernel(kernel: Kernel) -> numerics.operators.kernels.Kernel:
    """The kernel in torch. It can be pickled, and has terms if it is a polynomial in θ, sin θ and cos θ."""
    _program(kernel)  # so that a kernel which torch cannot evaluate is refused here
    terms = None if kernel.expression is None else trigonometric_terms(kernel.expression)
    if terms is None:
        return numerics.operators.kernels.Kernel(_Function(kernel))
    listed = (
        numerics.operators.kernels.Term(*key, float(cosine), float(sine))
        for key, (cosine, sine) in terms.items()
    )
    return numerics.operators.kernels.Kernel(_Function(kernel), tuple(listed))


@dataclass(frozen=True)
class _Function:
    kernel: Kernel

    def __call__(self, angles: Tensor) -> Tensor:
        values = _program(self.kernel)(angles)
        if not isinstance(values, Tensor):
            return torch.full_like(angles, values)
        if _needs_limit(self.kernel):
            return torch.where(angles == 0, float(self.kernel.trace), values)
        return values


@lru_cache(maxsize=32)
def _needs_limit(kernel: Kernel) -> bool:
    return not kernel.steps and as_written_at(kernel.formula, S.Zero) is None


@lru_cache(maxsize=32)
def _program(kernel: Kernel) -> Program:
    with ctx.workprec(128 + 2 * len(kernel.steps)):
        return Program(kernel.formula, kernel.steps, (theta,), _TORCH, REAL)


def _polynomial(coefficients: Sequence[float], x: Tensor) -> Tensor:
    total = torch.zeros_like(x)
    for coefficient in reversed(coefficients):
        total = total * x + coefficient
    return total


def _series(coefficients: Sequence[arb]) -> Operation:
    even, odd = ([float(c) for c in coefficients[parity::2]] for parity in (0, 1))
    even, odd = (part if any(part) else [] for part in (even, odd))
    return lambda x: _polynomial(even, x * x) + x * _polynomial(odd, x * x)


def _folded(function: Callable[[Tensor, Tensor], Tensor]) -> Operation:
    def fold(*parts: Tensor | float) -> Tensor:
        like = next(part for part in parts if isinstance(part, Tensor))
        return reduce(function, (torch.as_tensor(p, dtype=like.dtype, device=like.device) for p in parts))

    return fold


def _gamma(x: Tensor) -> Tensor:
    return torch.lgamma(x).exp() * torch.where((x < 0) & (x.floor() % 2 == 1), -1, 1)


_SAME_NAME = "exp log sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh erf erfc sign floor"
_TORCH = Arithmetic(
    constant=float,
    series=_series,
    functions={
        **{name: getattr(torch, name) for name in _SAME_NAME.split()},
        "Pow": torch.pow,
        "Abs": torch.abs,
        "ceiling": torch.ceil,
        "Max": _folded(torch.maximum),
        "Min": _folded(torch.minimum),
        "cot": lambda x: 1 / x.tan(),
        "coth": lambda x: 1 / x.tanh(),
        "sec": lambda x: 1 / x.cos(),
        "csc": lambda x: 1 / x.sin(),
        "sinc": lambda x: torch.sinc(x / math.pi),
        "gamma": _gamma,
        "factorial": lambda x: _gamma(x + 1),
        "SphericalRatio": lambda x: _polynomial(_RATIO, x * x),
    },
)
