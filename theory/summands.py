"""Functions of two independent random points, for the concentration inequalities.

A summand is a SymPy expression in the points ``x`` and ``y``. It is built from ``kernel(x, y)`` and either
``Mode``s, on any sphere, or sines and cosines of whole multiples of the points, on the circle.
"""

from typing import Any

from sympy import Expr, Function, Symbol

__all__ = ["Mode", "eigenvalue", "kernel", "trace", "x", "y"]

x = Symbol("x", real=True)
y = Symbol("y", real=True)

trace = Symbol("kappa_1", real=True)  # κ(1), the kernel's value at two equal points
eigenvalue = Function("lambda", real=True)  # of the kernel, at a mode's index or at a frequency
squared_eigenvalue = Function("nu", real=True)  # of the kernel's pointwise square, at a frequency


class kernel(Function):
    """Any function of the angle between two points that is at most ``kappa`` in size."""

    is_real = True

    @classmethod
    def eval(cls, first: Expr, second: Expr) -> Expr | None:
        if first == second:
            return trace
        return cls(x, y) if (first, second) == (y, x) else None

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        return rf"\Theta({', '.join(map(printer._print, self.args))})" + (f"^{{{exp}}}" if exp else "")


class Mode(Function):
    """``Mode(p, point, bound)``: the p-th of any orthonormal harmonics that are at most ``bound`` in size."""

    is_real = True
    nargs = 3

    def _sympystr(self, printer: Any) -> str:
        return f"Y({printer._print(self.args[0])}, {self.args[1]})"

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        return f"Y_{{{printer._print(self.args[0])}}}({self.args[1]})" + (f"^{{{exp}}}" if exp else "")
