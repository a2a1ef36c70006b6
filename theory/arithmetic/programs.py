"""Formulas with named intermediate steps, run in any arithmetic: real balls, complex balls, series, torch.

A deep kernel written as one expression doubles in size with each layer. As steps it grows by a few lines.
"""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from flint import arb, fmpq
from sympy import Expr, Symbol

from theory.arithmetic.hermite import HermiteSeries
from theory.errors import InputError

Steps = tuple[tuple[Symbol, Expr], ...]
Operation = Callable[..., Any]


@dataclass(frozen=True, kw_only=True)
class Arithmetic:
    """``functions`` are keyed by SymPy's names; Pow takes any exponent but a whole number.

    ``constant`` converts a ball, and ``series`` turns the coefficients of a power series into a function.
    """

    constant: Callable[[arb], Any]
    functions: Mapping[str, Operation]
    series: Callable[[Sequence[arb]], Operation] | None = None
    multiply: Operation = operator.mul
    whole_power: Callable[[Any, int], Any] = operator.pow


class Program:
    """A function of ``inputs``. What does not depend on them is computed once, in the ``real`` balls.

    A Hermite series is cut where its tail is below 2^−``series_bits`` of its sum.
    """

    def __init__(
        self,
        formula: Expr,
        steps: Steps,
        inputs: Sequence[Expr],
        arithmetic: Arithmetic,
        real: Arithmetic,
        series_bits: int = 56,
    ) -> None:
        self._arithmetic, self._real, self._series_bits = arithmetic, real, series_bits
        self._known: dict[Expr, int | arb] = {symbol: slot for slot, symbol in enumerate(inputs)}
        self._start: list[Any] = [None] * len(inputs)
        self._tape: list[tuple[int, Operation, tuple[int, ...], list[int]]] = []
        for symbol, value in steps:
            self._known[symbol] = self._visit(value)
        self._result = self._slot(self._visit(formula))
        last_use = {slot: spent for _, _, slots, spent in self._tape for slot in slots}
        for slot, spent in last_use.items():
            if slot != self._result:
                spent.append(slot)

    def __len__(self) -> int:
        return len(self._tape)

    def __call__(self, *inputs: Any) -> Any:
        values = [*inputs, *self._start[len(inputs) :]]
        for target, operation, slots, spent in self._tape:
            values[target] = operation(*[values[slot] for slot in slots])
            for slot in spent:  # or a deep kernel would hold every layer's tensors at once
                values[slot] = None
        return values[self._result]

    def _visit(self, node: Expr) -> int | arb:
        """The slot that will hold the node's value, or the value itself if it is constant."""
        if node not in self._known:
            self._known[node] = self._translate(node)
        return self._known[node]

    def _translate(self, node: Expr) -> int | arb:
        if node.is_Rational:
            return arb(fmpq(node.p, node.q))
        if isinstance(node, HermiteSeries):
            return self._series(node)
        if node.is_Pow and node.exp.is_Integer:
            return self._apply(
                lambda a: partial(_power, a.whole_power, int(node.exp)), self._visit(node.base)
            )
        parts = [self._visit(argument) for argument in node.args]
        if not (node.is_Add or node.is_Mul):
            return self._apply(lambda a: _function(a, type(node).__name__), *parts)
        total, *rest = sorted(parts, key=lambda part: isinstance(part, int))
        for part in rest:
            total = self._apply(lambda a: operator.add if node.is_Add else a.multiply, total, part)
        return total

    def _series(self, node: HermiteSeries) -> int | arb:
        variance = self._visit(node.variance)
        if node.correlation == 1:
            return node.total(variance)
        assert self._arithmetic.series is not None
        function = self._arithmetic.series(node.coefficients(variance, self._series_bits))
        return self._apply(lambda _: function, self._slot(self._visit(node.correlation)))

    def _apply(self, choose: Callable[[Arithmetic], Operation], *parts: int | arb) -> int | arb:
        if not any(isinstance(part, int) for part in parts):
            return choose(self._real)(*parts)
        slots = tuple(map(self._slot, parts))
        self._start.append(None)
        self._tape.append((len(self._start) - 1, choose(self._arithmetic), slots, []))
        return len(self._start) - 1

    def _slot(self, part: int | arb) -> int:
        if isinstance(part, int):
            return part
        self._start.append(self._arithmetic.constant(part))
        return len(self._start) - 1


def _power(whole_power: Callable[[Any, int], Any], exponent: int, base: Any) -> Any:
    return whole_power(base, exponent)


def _function(arithmetic: Arithmetic, name: str) -> Operation:
    if name not in arithmetic.functions:
        raise InputError(f"a kernel cannot contain {name} here")
    return arithmetic.functions[name]
