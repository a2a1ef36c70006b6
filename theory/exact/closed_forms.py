"""Eigenvalues from a general term."""

import sympy
from sympy import Expr
from sympy.printing.latex import LatexPrinter

from theory.errors import OutOfTime, Unproved
from theory.exact import circle, sphere
from theory.exact.general_term import Branch, GeneralTerm
from theory.kernels.kernel import Kernel
from theory.proofs.gammas import reduce_gammas
from theory.symbols import d, k
from theory.worker import in_worker

SECONDS = 8  # when numbers would do
GENERAL_SECONDS = 60  # when the formula itself is asked for

_LARGEST_EVALUATED = 24


class gamma(sympy.Function):
    """Γ, left as it is where its value would run to many digits. It prints as SymPy's own."""

    @classmethod
    def eval(cls, x: Expr) -> Expr | None:
        return sympy.gamma(x) if x.is_Rational and x.p <= _LARGEST_EVALUATED * x.q else None

    def _latex(self, printer: LatexPrinter, exp: str | None = None) -> str:
        return printer._print(sympy.gamma(*self.args, evaluate=False), exp=exp)


def closed_form(kernel: Kernel, *, dim: int | None = None, seconds: float = SECONDS) -> GeneralTerm | None:
    """μ_k in k, and in d unless ``dim`` is given; None if none is derived within ``seconds``."""
    if not kernel.recipe.is_wave_polynomial:
        return None
    try:
        return in_worker(_derived, kernel.expression, dim, seconds=seconds)
    except (Unproved, OutOfTime):
        return None


def _derived(expression: Expr, dim: int | None) -> GeneralTerm | None:
    if dim == 1:
        return circle.general_term(expression)
    term = sphere.general_term(expression)
    if term is None or dim is None:
        return term
    branches = (Branch(b.first, _at_dimension(b.expression, dim), b.alone) for b in term.branches)
    return GeneralTerm(tuple(branches), term.derivation)


def _at_dimension(expression: Expr, dim: int) -> Expr:
    if dim < _LARGEST_EVALUATED and dim % 2 and expression.has(k):  # then the Γ in k cancel, to a few factors
        expression = sympy.factor(reduce_gammas(expression.xreplace({d: sympy.Integer(dim)})))
    return expression.replace(sympy.gamma, gamma).xreplace({d: sympy.Integer(dim)})


def exact_eigenvalue(term: GeneralTerm, degree: int) -> Expr:
    """Of a term for one dimension."""
    return term.branch(degree).expression.xreplace({k: sympy.Integer(degree)})
