"""The methods for eigenvalues and rates, and what happens to a proof when a part of it is corrupted."""

import pytest
from sympy import Rational, S, cos, exp, factorial2, pi

from checks.claims import circle as circle_claims
from checks.claims import sphere as sphere_claims
from checks.claims import sphere_decay, sphere_harmonics
from checks.execution.context import Context
from checks.methods.decay import Decay, Relation, prove_decay
from checks.methods.eigenvalues import EIGENVALUES, Eigenvalues
from checks.methods.untyped_proof import Proof
from checks.model.verdict import Verdict
from theory.errors import InputError
from theory.exact import asymptotics, circle, sphere, sphere_series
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


@pytest.mark.parametrize(
    ("rate", "holds"),
    [
        (k**-2, "O"),
        (k**-4, "Ω"),
        (k**-3, "ΩOΘ"),
        (1 / (2 * pi * (k + 1) ** 3), "ΩOΘ~"),
    ],
)
def test_each_relation_between_rates(rate, holds):
    for relation in Relation:
        evidence = Proof(prove_decay)(Decay(HE, k, relation, (Branch(0, rate),), dim=2), CONTEXT)
        assert evidence.verdict is (Verdict.PROVED if relation in holds else Verdict.REFUTED)


def test_rates_of_null_negative_and_exceptional_eigenvalues():
    def verdict(*arguments):
        return Proof(prove_decay)(Decay(*arguments), CONTEXT).verdict

    assert verdict(HE, k, Relation.AT_MOST, (Branch(1, k**-50),)) is Verdict.PROVED
    assert verdict(HE, k, Relation.AT_LEAST, (Branch(1, k**-50),)) is Verdict.REFUTED
    # θ has μ_k = −2/(πk²) at odd k: Θ(k⁻²) holds of its size, and only a wrong power or ~ is refuted.
    assert verdict(theta, k, Relation.ORDER, (Branch(1, k**-2),), 1) is Verdict.INCONCLUSIVE
    assert verdict(theta, k, Relation.AT_LEAST, (Branch(1, k**-50),), 1) is Verdict.INCONCLUSIVE
    assert verdict(theta, k, Relation.AT_LEAST, (Branch(1, k**-1),), 1) is Verdict.REFUTED
    assert verdict(theta, k, Relation.EQUIVALENT, (Branch(1, 2 / (pi * k**2)),), 1) is Verdict.REFUTED
    assert verdict(HE, k, Relation.AT_LEAST, (Branch(0, k**-3),)) is Verdict.REFUTED  # true for d ≤ 2 only
    assert verdict(HE, k, Relation.AT_LEAST, (Branch(0, k**-50),)) is not Verdict.PROVED
    assert verdict("relu-ntk", d, Relation.ORDER, (Branch(0, d**-k), Branch(1, d**-k))) is Verdict.PROVED
    with pytest.raises(InputError):
        Decay(HE, d, Relation.ORDER, (Branch(0, d**-k),), dim=3)


def test_the_erratum_has_a_limit_for_its_witness():
    claim = sphere_decay.DIMENSION
    assert claim.methods[0](claim.statement, CONTEXT).counterexample == {
        "k": 2,
        "derived": "2/(pi*d**2)",
        "stated": "1/d",
        "limit of the ratio": "0",
    }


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
        (
            sphere_decay.DEGREE,
            asymptotics._Expansion,
            "_stirling",
            lambda x: type(x)(x.constant, 2 * x.exponent),
        ),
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
