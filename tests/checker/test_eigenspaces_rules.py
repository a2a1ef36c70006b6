"""The least value that is not null, and the addition theorem."""

import math
import random

import numpy as np
import pytest
import torch

from numerics.spheres.harmonics import spherical_harmonics
from theory.checker.judgements import Judgement
from theory.derivations.eigenspaces import least_eigenvalue, rank
from theory.errors import Unproved
from theory.kernels.kernel import named_kernel
from theory.search.points import contains
from theory.search.prover import Prover
from theory.spectra.spectrum import eigenvalues
from theory.statements.eigenspaces import BASIS, LEAST
from theory.statements.notions import MULTIPLICITY, SUM, d, k, mu, named, theta
from theory.statements.regions import ANYWHERE, integers, where
from theory.terms.facts import at_most, equal
from theory.terms.functions import cos
from theory.terms.term import Name, Number
from theory.terms.values import float_at

TESTED = {"least_so_far", "addition_theorem", "whole_count"}

i, j = Name("i"), Name("j")


def count(dim, degree):
    return math.comb(degree + dim, dim) - math.comb(degree + dim - 2, dim) if degree else 1


def test_just_the_true_case_of_a_least_value_is_accepted():
    source = random.Random(0)
    for _ in range(15):
        a, b = source.randint(1, 4), source.randint(1, 6)
        summand, prover, known = (j - a) * (j - b), Prover(depth=1), []
        for last in range(7):
            values = [(x - a) * (x - b) for x in range(last + 1)]
            least, accepted = min(filter(None, values)), []
            if known and values[-1] <= min(filter(None, values[:-1])):
                below = at_most((Number(last) - a) * (Number(last) - b), LEAST(j, summand, last))
                prover.by("algebra", Judgement(below), *known)
            for case in ("first", "null", "lower"):
                try:
                    accepted.append(
                        prover.lemma("least_so_far", ANYWHERE, LEAST(j, summand, last + 1), last, case)
                    )
                except Unproved:
                    continue
            assert len(accepted) == (values[-1] in (0, least))
            if not accepted:
                break
            known = [
                prover.by("algebra", Judgement(equal(LEAST(j, summand, last + 1), least)), *accepted, *known)
            ]


@pytest.mark.parametrize(
    ("summand", "cut", "last", "case"),
    [
        (j, 1, 0, "first"),
        (j, 1, 0, "null"),
        (1 - j, 3, 0, "first"),
        (1 / j, 1, 0, "first"),
        (-j, 2, 1, "lower"),
    ],
)
def test_a_least_value_needs_one_that_is_not_null(summand, cut, last, case):
    with pytest.raises(Unproved):
        Prover(depth=1).lemma("least_so_far", ANYWHERE, LEAST(j, summand, cut), last, case)


@pytest.mark.parametrize("dim", [1, 2, 7])
def test_the_least_eigenvalue_and_the_rank_against_tables(dim):
    spectrum = [float(x) for x in eigenvalues(named_kernel("relu-ntk-he"), dim, 9)]
    steps = least_eigenvalue(LEAST(j, mu(named("relu-ntk-he"), j), k))
    for cut in range(1, 10):
        spot = {"k": Number(cut), "d": Number(dim)}
        (found,) = [step.conclusion.fact for step in steps if contains(step.conclusion.region, spot)]
        assert float_at(found.args[1], **spot) == pytest.approx(min(filter(None, spectrum[:cut])), rel=1e-12)
        assert float_at(rank(j).conclusion.fact.args[1], **spot) == sum(count(dim, x) for x in range(cut))


@pytest.mark.parametrize("kernel", [named("relu-ntk"), named("relu-ntk-he") + 10 * cos(theta)])
def test_the_top_degree_is_least_only_with_null_odd_degrees_and_a_falling_order(kernel):
    with pytest.raises(Unproved):
        least_eigenvalue(LEAST(j, mu(kernel, j), k))


def test_the_addition_theorem_holds_for_the_harmonics_in_torch():
    region, size = where(k=integers(0), d=integers(1)), MULTIPLICITY(d, k)
    (prover := Prover(depth=1)).lemma("whole_count", region, d, k)
    fact = prover.lemma("addition_theorem", region, i, d, k).conclusion.fact
    assert fact == equal(SUM(i, BASIS(d, k, i) ** 2, 1, size), size)
    for dim in (1, 2, 4):
        x = np.random.default_rng(dim).normal(size=(1, dim + 1))
        counts = [count(dim, degree) for degree in range(5)]
        blocks = spherical_harmonics(torch.from_numpy(x / np.linalg.norm(x)), 4).split(counts, dim=1)
        assert [float(block.square().sum()) for block in blocks] == pytest.approx(counts)
    for arguments in ((i, d, k - 1), (i, d / 2, k), (k, d, k), (i, d, i), (Number(1), d, k)):
        with pytest.raises(Unproved):
            prover.lemma("addition_theorem", region, *arguments)
    with pytest.raises(Unproved):
        prover.lemma("whole_count", region, d / 2, k)
