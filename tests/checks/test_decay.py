"""Rates of eigenvalues, in users' claims and in the built-in ones."""

import json

import pytest

from checks import decay_claim
from checks.claims.dynamics_rates import RATES
from checks.claims.sphere_decay import DIMENSION
from checks.execution.context import Context
from checks.methods.proof import PROOF
from theory import InputError, formula_kernel
from theory.checker.certificates import replay

CONTEXT, HE = Context("test", 1e-9), "relu-ntk-he"


def evidence(kernel, relation, rate, degrees, dim, variable="k"):
    kernel = kernel if "-" in kernel else formula_kernel(kernel)
    claim = decay_claim(kernel, rate, relation=relation, degrees=degrees, dim=dim, variable=variable)
    return PROOF(claim.statement, CONTEXT)


@pytest.mark.parametrize(
    ("rate", "holds"), [("k^-2", "O"), ("k^-4", "Ω"), ("k^-3", "ΩOΘ"), ("1/(2 pi (k + 1)^3)", "ΩOΘ~")]
)
def test_each_relation_between_rates(rate, holds):
    for relation in "ΩOΘ~":
        assert evidence(HE, relation, rate, "even", 2).verdict == (
            "proved" if relation in holds else "refuted"
        )


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ((HE, "O", "k^-50", "odd", "all"), "proved"),
        ((HE, "Ω", "k^-50", "odd", "all"), "refuted"),
        ((HE, "Ω", "k^-3", "even", "all"), "refuted"),  # true for d ≤ 2 only
        ((HE, "Ω", "k^-50", "even", "all"), "refuted"),
        # θ has μ_k = −2/(πk²) at odd k: Θ(k⁻²) holds of its size, and only a wrong power or ~ is refuted.
        (("theta", "Θ", "k^-2", "odd", 1), "inconclusive"),
        (("theta", "Ω", "k^-50", "odd", 1), "inconclusive"),
        (("theta", "Ω", "1/k", "odd", 1), "refuted"),
        (("theta", "~", "2/(pi k^2)", "odd", 1), "refuted"),
        (("relu-ntk", "Θ", "d^-k", "all", "all", "d"), "proved"),
        (("(1 + t)^3", "Θ", "d^-k", "integer in [0, 3]", "all", "d"), "proved"),
        (("(1 + t)^3", "Θ", "d^-k", "integer in [0, 4]", "all", "d"), "refuted"),
        (("relu-ntk", "~", "(pi (k - 100))^-2", "all", 1), "proved"),
        (("relu-ntk", "O", "k^-2 (d - 3)/(d - 3)", "even", 3), "inconclusive"),
        (("relu-ntk", "Θ", "k^(-2 + acosh(1.000001))", "all", 1), "refuted"),
    ],
)
def test_rates_of_null_negative_and_exceptional_eigenvalues(claim, verdict):
    assert evidence(*claim).verdict == verdict


@pytest.mark.parametrize(("rate", "verdict"), [("k^(-d - 1)", "proved"), ("k^-9999", "refuted")])
def test_a_large_dimension_keeps_its_constant_short(rate, verdict):
    found = evidence("relu-ntk", "Θ", rate, "all", 9999)
    assert found.verdict == verdict and len(found.summary) < 300
    assert replay(json.loads(json.dumps(found.certificate)))


def test_a_rate_with_no_leading_term_says_so():
    found = evidence("relu-ntk", "Θ", "sin(1/k)^2", "even", 1)
    assert found.verdict == "inconclusive" and "no leading term was found for sin(1/k)²" in found.summary


def test_a_rate_in_the_dimension_cannot_fix_it():
    with pytest.raises(InputError, match='dim: a rate in d takes "all"'):
        evidence(HE, "Θ", "d^-k", "even", 3, "d")


@pytest.mark.parametrize(
    ("part", "derived", "stated"),
    [(DIMENSION.statement, "2/(pi*d^2)", "1/d"), (RATES.statement.parts[0], "3/(4*d)", "1")],
)
def test_an_erratum_has_a_limit_for_its_witness(part, derived, stated):
    witness = {"k": 2, "derived": derived, "stated": stated, "limit of the ratio": "0"}
    assert PROOF(part, CONTEXT).counterexample == witness
