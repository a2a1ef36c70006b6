"""No built-in proof survives a false step, and all of them draw on one list of lemmas."""

import sys

import pytest

from checks.execution.context import Context
from checks.methods.untyped_proof import Proof
from checks.run.catalogue import builtin_claims
from theory.proofs import lemmas
from theory.proofs.derivation import Derivation

CONTEXT = Context("test", 1e-9)
LISTED = {each.name: each.statement for each in vars(lemmas).values() if isinstance(each, lemmas.Lemma)}
PROOFS = [
    pytest.param(method, claim.correction.statement if claim.correction else claim.statement, id=claim.id)
    for claim in builtin_claims()
    for method in claim.methods
    if isinstance(method, Proof)
]
FALSIFIED = {
    (Derivation, "equal"): lambda left, right: (left, 2 * right + 1),
    (Derivation, "at_most"): lambda left, right: (right + 1, right),
    (Derivation, "positive"): lambda value: (-value,),
}


class Saboteur:
    """Falsifies the steps taken at one line of the source: the first that it meets and has not yet tried."""

    def __init__(self):
        self.tried, self.target = set(), None

    def wrap(self, sound, falsified):
        def step(owner, reason, *sides, **options):
            frame = sys._getframe(1)
            while frame.f_globals["__name__"] == Derivation.__module__:
                frame = frame.f_back
            line = (frame.f_globals["__name__"], frame.f_lineno)
            if self.target is None and line not in self.tried:
                self.target = line
                self.tried.add(line)
            return sound(owner, reason, *(falsified(*sides) if line == self.target else sides), **options)

        return step


@pytest.fixture(scope="module")
def saboteur():
    """What earlier tests derived is forgotten, or its steps would not be taken. A failure is never cached."""
    for name, module in list(sys.modules.items()):
        if name.startswith(("theory.", "checks.claims.")):
            for value in vars(module).values():
                if hasattr(value, "cache_clear") and value.__module__ == name:
                    value.cache_clear()
    return Saboteur()


@pytest.mark.parametrize(("proof", "statement"), PROOFS)
def test_a_false_step_breaks_the_proof(proof, statement, saboteur, monkeypatch):
    for (owner, name), falsified in FALSIFIED.items():
        monkeypatch.setattr(owner, name, saboteur.wrap(getattr(owner, name), falsified))
    # Proofs share most lines, so each line is tried once; but every proof has its first step falsified.
    earlier, saboteur.tried = saboteur.tried, set()
    broken = 0
    while True:
        saboteur.target = None
        evidence = proof(statement, CONTEXT)
        saboteur.tried |= earlier
        if saboteur.target is None:
            break
        assert not evidence.verdict.passes, f"a false step at {saboteur.target} went unnoticed"
        broken += 1
    assert broken and evidence.verdict.passes
    assert evidence.lemmas.items() <= LISTED.items()
