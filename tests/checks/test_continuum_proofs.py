"""The methods for eigenvalues and rates, and what happens to a proof when a part of it is corrupted."""

import pytest
from sympy import Rational, S, cos, exp, factorial2

from checks.claims import circle as circle_claims
from checks.claims import sphere as sphere_claims
from checks.claims import sphere_harmonics
from checks.execution.context import Context
from checks.methods.eigenvalues import EIGENVALUES, Eigenvalues
from checks.model.verdict import Verdict
from theory.exact import circle, sphere, sphere_series
from theory.exact import counting as multiplicity
from theory.exact.general_term import Branch
from theory.proofs.derivation import Derivation
from theory.symbols import d, k, theta

CONTEXT = Context("test", 1e-9)
HE = "relu-ntk-he"


def test_a_formula_in_another_notation_is_proved():
    stated = Branch(2, Rational(3, 4) * (factorial2(k - 3) / factorial2(k + 2)) ** 2)
    assert EIGENVALUES(Eigenvalues("arccos1", (stated,), dim=2), CONTEXT).verdict is Verdict.PROVED


@pytest.mark.parametrize(
    ("branch", "dim", "witness"),
    [
        (Branch(3, (k - 3) * (k - 5) * (k - 7) * (k - 9) * (k - 17)), 1, (11, 1)),
        (Branch(3, (d - 1) * (d - 2) / k), None, (3, 3)),
        (Branch(1, 3 / (8 * (2 - d)), alone=True), None, (1, 2)),
    ],
)
def test_a_wrong_formula_is_refuted_where_it_first_fails(branch, dim, witness):
    evidence = EIGENVALUES(Eigenvalues(HE, (branch,), dim), CONTEXT)
    assert evidence.verdict is Verdict.REFUTED
    assert (evidence.counterexample["k"], evidence.counterexample["d"]) == witness


@pytest.mark.parametrize(
    "statement",
    [
        Eigenvalues(HE, (Branch(1, 3 * (d - 50) / (4 * (d**2 - 49 * d - 50)), alone=True),)),  # 0/0 at d = 50
        Eigenvalues(HE, (Branch(1, 3 / (4 * (d + 1)) + Rational(1, 10**60), alone=True),)),
        Eigenvalues(exp(cos(theta)), (Branch(0, S.One),)),
    ],
)
def test_what_is_neither_shown_nor_refuted_is_inconclusive(statement):
    assert EIGENVALUES(statement, CONTEXT).verdict is Verdict.INCONCLUSIVE


_CACHES = (
    circle.general_term,
    sphere.general_term,
    sphere._rational_factor,
    sphere_series.monomial_coefficient,
    sphere_series.series_coefficient,
)


@pytest.fixture
def prove():
    """From nothing, and leaving no corrupted result behind."""

    def forget():
        for cache in _CACHES:
            cache.cache_clear()

    def verdict(claim):
        forget()
        return claim.methods[0](claim.statement, CONTEXT).verdict

    yield verdict
    forget()


def doubled(value):
    return 2 * value


@pytest.mark.parametrize(
    ("claim", "owner", "name", "fault"),
    [
        (circle_claims.SPECTRUM, circle, "wave_antiderivative", doubled),
        (circle_claims.NULL, circle, "_eigenvalue", doubled),
        (
            sphere_claims.NULL,
            sphere_series,
            "_even_moment",
            lambda value: value * (k + 1) if value.has(k) else value,
        ),
        (sphere_claims.NULL, sphere_series, "_gauss_sum", doubled),
        (sphere_claims.NULL, sphere_series, "_taylor_coefficient", lambda pair: (-pair[0], pair[1])),
        (sphere_claims.NULL, sphere, "_singular_part", lambda value: value.subs(d, d + 1)),
        (sphere_harmonics.MERCER, multiplicity, "_forms", lambda value: value.subs(d, d + 1)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_corrupted_lemma_breaks_the_proof(claim, owner, name, fault, prove, monkeypatch):
    sound = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: fault(sound(*arguments)))
    assert not prove(claim).passes


def test_corrupting_any_identity_of_a_proof_breaks_it(prove, monkeypatch):
    """Each identity in turn hands on a wrong value. Those that hand on nothing get a wrong side instead."""
    sound, reasons, target = Derivation.equal, [], None
    hypotheses = (
        "an antiderivative",
        "frequency b meets",
        "turn products",
        "relu-ntk: the stated",
        "the eigenvalues have",
    )

    def equal(self, reason, left, right, **options):
        reasons.append(reason)
        if len(reasons) - 1 != target:
            return sound(self, reason, left, right, **options)
        if reason.startswith(hypotheses):
            return sound(self, reason, left, right + 1, **options)
        return sound(self, reason, left, right, **options) * 2 + 1

    monkeypatch.setattr(Derivation, "equal", equal)
    claim = circle_claims.SPECTRUM
    assert prove(claim) is Verdict.PROVED
    steps, survived = list(reasons), []
    for target, reason in enumerate(steps):
        reasons.clear()
        if prove(claim).passes:
            survived.append((target, reason))
    assert len(steps) > 15 and not survived
