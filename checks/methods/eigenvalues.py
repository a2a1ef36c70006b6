"""A stated formula for eigenvalues, against the general term derived from the kernel."""

from collections.abc import Sequence
from dataclasses import dataclass

import sympy
from sympy import Expr

from checks.methods.untyped_proof import Proof
from theory.errors import Disproved, Unproved
from theory.exact import circle, sphere
from theory.exact.general_term import Branch, GeneralTerm
from theory.kernels.two_layer import derive_kernel
from theory.proofs.decide import differ, is_defined
from theory.proofs.derivation import Derivation
from theory.symbols import d, k

# Where a failed proof looks for a counterexample: this many degrees past the last branch, on these spheres.
_SEARCHED_DEGREES = 40
_SEARCHED_DIMS = (1, 2, 3, 9)


@dataclass(frozen=True)
class Eigenvalues:
    """μ_k on the degrees that the branches cover, on S^dim or, without ``dim``, on every sphere.

    ``kernel`` is an expression in θ, or the name of a two-layer kernel, which is then derived too.
    """

    kernel: str | Expr
    branches: tuple[Branch, ...]
    dim: int | None = None


def kernel_expression(kernel: str | Expr, derivation: Derivation) -> Expr:
    return derive_kernel(kernel, derivation) if isinstance(kernel, str) else kernel


def derived_term(kernel: str | Expr, dim: int | None, derivation: Derivation) -> GeneralTerm:
    """The kernel's general term, whose steps join the derivation. Raises Unproved if none can be derived."""
    expression = kernel_expression(kernel, derivation)
    term = (circle if dim == 1 else sphere).general_term(expression)
    if term is None:
        raise Unproved("no closed form could be derived for this kernel's eigenvalues")
    derivation.include(term.derivation)
    return term if dim is None else term.on_sphere(dim)


def prove_eigenvalues(derivation: Derivation, statement: Eigenvalues) -> str:
    term = derived_term(statement.kernel, statement.dim, derivation)
    name = f"{statement.kernel}: " if isinstance(statement.kernel, str) else ""
    match_branches(term, statement.branches, statement.dim, derivation, label=name)
    spheres = "" if statement.dim else ", for every d"
    return ", ".join(branch.degrees for branch in statement.branches) + spheres


def match_branches(
    term: GeneralTerm, stated: Sequence[Branch], dim: int | None, derivation: Derivation, *, label: str = ""
) -> None:
    """Prove each stated branch, or disprove them at the first degree that fails."""
    try:
        for branch in stated:
            for part in term.within(branch):
                formula = branch.expression.subs(d, dim or d)
                formula = formula.subs(part.where) if part.alone else formula
                reason = f"{label}the stated formula, for {part.degrees}"
                derivation.equal(reason, part.expression, formula, where=part.where)
                if not is_defined(formula.subs(part.where)):
                    raise Unproved(f"{formula} is not shown to have a value for every {part.degrees}")
    except Unproved:
        _refute_at_first_degree(term, stated, dim, label)
        raise


def _refute_at_first_degree(term: GeneralTerm, stated: Sequence[Branch], dim: int | None, label: str) -> None:
    """The witness has k, d, both values, and the derived formula for the branch of that degree."""
    near = {
        branch.first + step for branch in (*stated, *term.branches) for step in range(_SEARCHED_DEGREES + 1)
    }
    for degree in sorted(near):
        for branch in (branch for branch in stated if branch.covers(degree)):
            for sphere_dim in (dim,) if dim else _SEARCHED_DIMS:
                truth = term.at(degree, sphere_dim)
                value = branch.expression.subs({k: degree, d: sphere_dim})
                # 0/0 may be meant as a limit, so it refutes nothing; a pole does.
                if value is sympy.zoo or differ(truth, value):
                    derived, claimed = (_shown(each) for each in (truth, value))
                    right = term.branch(degree)
                    formula = f"{right.expression} for {right.degrees}"
                    raise Disproved(
                        f"{label}at k = {degree}, d = {sphere_dim}, it is {derived}, not {claimed}",
                        {
                            "k": degree,
                            "d": sphere_dim,
                            "derived": derived,
                            "stated": claimed,
                            "formula": formula,
                        },
                    )


def _shown(value: Expr) -> str:
    if value is sympy.zoo:
        return "infinite"
    return str(value) if value.is_Rational and len(str(value)) <= 20 else str(value.evalf(12))


EIGENVALUES = Proof(prove_eigenvalues)
