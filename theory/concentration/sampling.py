"""The mean of the sampled operator on a mode, for SymPy's numbers and expressions."""

import sympy
from sympy import Expr

from theory.statements.sampling import corrected


def corrected_eigenvalue(eigenvalue: Expr | float, trace: Expr | float, samples: Expr | int) -> Expr:
    """λ^(n), the diagonal of E[H], from an eigenvalue, the kernel's value κ(1) and the number of samples.

    It is the centre in the definitions of the errors, which each proof of a tail shows to be the mean.
    """
    return corrected(*(sympy.sympify(value, strict=True) for value in (eigenvalue, trace, samples)))
