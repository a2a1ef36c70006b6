"""Statements that trials cannot tell from the true ones must still fail their proofs."""

from dataclasses import replace

import numpy as np
import pytest

from checks.claims import sampling
from checks.execution.context import Context
from checks.experiments.sampled_matrices import of_relu_ntk
from checks.methods.proof import PROOF
from checks.model.verdict import Verdict
from theory.concentration.sampling import corrected_eigenvalue
from theory.statements.kinds import Tail
from theory.statements.notions import K, d, eps, n
from theory.statements.sampling import LAMBDA, NU
from theory.terms.term import Number, substitute
from theory.terms.values import float_at

CONTEXT = Context("test", 1e-9)
TAILS = {claim.id: claim.statement for claim in sampling.CLAIMS if isinstance(claim.statement, Tail)}


@pytest.mark.parametrize("name", TAILS)
def test_a_slightly_smaller_tail_is_not_proved(name):
    tail = TAILS[name]
    assert PROOF(tail, CONTEXT).verdict is Verdict.PROVED
    changes = [{"K": K - 1}, {"n": n + 2}] if "sharp" in name else [{"eps": eps * 101 / 100}]
    for formula in tail.formula / 2, *(substitute(tail.formula, change) for change in changes):
        assert PROOF(replace(tail, formula=formula), CONTEXT).verdict is Verdict.INCONCLUSIVE


def test_the_bound_on_pairs_needs_its_gap():
    tail = TAILS["sampling.sharp.compressed"]
    region = replace(tail.region, hypotheses=tail.region.hypotheses[:-1])
    assert PROOF(replace(tail, region=region), CONTEXT).verdict is Verdict.INCONCLUSIVE


def test_a_smaller_constant_is_not_proved():
    tail = sampling.MANY
    smaller = tail.formula.with_args([Number("1.4"), *tail.formula.args[1:]])
    assert PROOF(tail, CONTEXT).verdict is Verdict.PROVED
    assert PROOF(replace(tail, formula=smaller), CONTEXT).verdict is Verdict.INCONCLUSIVE


def test_corrected_eigenvalue():
    assert corrected_eigenvalue(1, 6, 10) * 2 == 3
    assert corrected_eigenvalue(1, 6, 1) == 6


@pytest.mark.parametrize("top", [0, 3])
def test_the_sharp_bound_on_h_is_the_sum_over_its_entries(top):
    """With so many points that only the variances count, which are taken from a grid."""
    angles = 2 * np.pi * np.arange(2048) / 2048
    apart = np.abs((angles[:, None] - angles + np.pi) % (2 * np.pi) - np.pi)
    matrix = (np.sin(apart) + (np.pi - apart) * (2 * np.cos(apart) + 1)) / (2 * np.pi)
    for notion, power in (LAMBDA, 1), (NU, 2):
        exact = np.mean(matrix[0] ** power * np.cos(top * angles))
        assert float_at(of_relu_ntk(notion(d, top), d=1)) == pytest.approx(exact, rel=1e-4)
    modes = np.array(
        [angles**0, *(2**0.5 * f(k * angles) for k in range(1, top + 1) for f in (np.cos, np.sin))]
    )
    count, gap, total, squares = 10**14, 3e-7, 0, matrix**2
    for i, row in enumerate(modes):
        for column in modes[i:]:
            square = (row**2 @ squares @ column**2 + (row * column) @ squares @ (row * column)) / 2
            variance = square / 2048**2 - (row @ matrix @ column / 2048**2) ** 2
            total += 2 * np.exp(-(count // 2) * gap**2 / (2 * variance))
    formula = of_relu_ntk(TAILS["sampling.sharp.compressed"].formula, K=top, d=1)
    assert float_at(formula, n=count, s=Number("3e-7"), kappa=Number("1.5")) == pytest.approx(total, rel=1e-3)
