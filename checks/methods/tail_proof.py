"""Prove a user's tail, by showing that it is nowhere below one that is proved."""

from dataclasses import dataclass

import sympy
from sympy import Expr
from sympy.solvers.solveset import invert_real

from checks.execution.context import Context
from checks.methods.untyped_proof import Proof
from checks.model.evidence import Evidence
from theory import symbols
from theory.errors import InputError, Unproved
from theory.proofs.derivation import Derivation
from theory.proofs.sympy_terms import to_sympy
from theory.statements.kinds import Tail
from theory.terms.term import Term, subterms

_RATIONAL = {"number", "name", "add", "mul", "neg", "inv"}
_SMOOTH = _RATIONAL | {"pi", "e", "pow", "exp", "log", "log2", "log10", "logb", "sqrt", "root", "min", "max"}


@dataclass(frozen=True)
class TailProof:
    """For a named statistic."""

    statistic: str
    circle: bool

    def __call__(self, tail: Tail, context: Context) -> Evidence:
        return Proof(self._derive)(tail, context)

    def _derive(self, derivation: Derivation, tail: Tail) -> str:
        from theory.concentration.tail_bounds import prove_tail

        stated = _expression(tail.formula)
        stated = stated if tail.form == "tail" else _tail_of_error(derivation, stated)
        return prove_tail(derivation, self.statistic, stated, circle=self.circle)


def _expression(formula: Term) -> Expr:
    """Only of a formula that SymPy cannot change: it takes floor(2^n/6) for 2^n/6, and x/x for 1."""
    known = {name: getattr(symbols, name) for name in formula.names}
    try:
        for part in subterms(formula):
            is_plain = all(x.head in _RATIONAL for inner in part.args for x in subterms(inner))
            if part.head not in _SMOOTH and not (part.head in ("floor", "ceil", "abs") and is_plain):
                raise Unproved(f"no rule compares a tail that has {part.head}")
            if part.head == "inv" and not to_sympy(part.args[0], known).is_nonzero:
                raise Unproved("a denominator may vanish")
        return to_sympy(formula, known)
    except InputError as limit:
        raise Unproved(str(limit)) from None


def _tail_of_error(derivation: Derivation, error: Expr) -> Expr:
    """A tail that equals delta at the error. If that tail holds, so does the error."""
    if not error.has(symbols.delta):
        raise Unproved("the error does not depend on delta")
    rest, solutions = invert_real(error, symbols.eps, symbols.delta)
    tails = [tail for found in solutions.atoms(sympy.FiniteSet) for tail in found]
    if rest != symbols.delta or len(tails) != 1:
        raise Unproved("the error cannot be solved for delta")
    # Every delta in (0, 1) is exp(−u) for a positive u, which lets SymPy see the signs of logarithms.
    small = sympy.exp(-sympy.Symbol("u", positive=True))
    value = error.xreplace({symbols.delta: small}).replace(
        sympy.log, lambda x: sympy.expand_log(sympy.log(x))
    )
    derivation.positive("the error is positive when delta = exp(−u)", value)
    derivation.equal("at that error the tail is delta", tails[0].xreplace({symbols.eps: value}), small)
    return tails[0]
