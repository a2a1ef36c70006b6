"""Turn a derivation into evidence."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Generic, TypeVar

import sympy
from sympy.core.relational import Relational

from checks.execution.context import Context
from checks.model.evidence import Evidence, PrintedStep
from checks.model.untyped import UntypedMethod as Method
from checks.model.verdict import Verdict
from theory.errors import Disproved, Unproved
from theory.proofs.derivation import Derivation, Step
from theory.symbols import eps

S = TypeVar("S")

_SIGNS = {"==": "=", "<=": "≤", ">=": "≥", "!=": "≠"}


@dataclass(frozen=True)
class Proof(Generic[S]):
    """``derive`` takes its steps on the derivation and returns a line that sums up the result.

    It needs no torch, so ``checks show`` can print it. Give ``grade`` CERTIFIED if it covers a finite range.
    """

    derive: Callable[[Derivation, S], str]
    grade: Verdict = Verdict.PROVED
    symbolic = True  # so it runs in a worker

    def __call__(self, statement: S, context: Context) -> Evidence:
        derivation = Derivation()
        witness = None
        try:
            verdict, summary = self.grade, self.derive(derivation, statement)
            if not derivation.steps:
                raise Unproved("the derivation has no step")
        except Unproved as failure:
            verdict, summary = Verdict.INCONCLUSIVE, str(failure)
        except Disproved as failure:
            verdict, summary, witness = Verdict.REFUTED, str(failure), failure.witness
        return Evidence(
            "proof",
            verdict,
            summary,
            counterexample=witness,
            steps=[_printed(step) for step in derivation.steps],
            lemmas={lemma.name: lemma.statement for lemma in derivation.lemmas},
        )


def symbolic(method: Method[S]) -> Method[S]:
    """Mark a method other than a ``Proof`` as one that derives, and needs no torch."""
    vars(method)["symbolic"] = True
    return method


@lru_cache(maxsize=4096)  # twins repeat most of a claim's steps
def _printed(step: Step) -> PrintedStep:
    relation = step.relation
    text = str(relation)
    if isinstance(relation, Relational):
        text = f"{relation.lhs} {_SIGNS.get(relation.rel_op, relation.rel_op)} {relation.rhs}"
    latex = sympy.latex(relation, symbol_names={eps: r"\varepsilon"})
    return PrintedStep(step.reason, text, latex, step.lemma.name if step.lemma else None)
