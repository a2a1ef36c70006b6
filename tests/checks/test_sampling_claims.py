"""Statements that trials cannot tell from the true ones must still fail their proofs."""

from dataclasses import replace

import numpy as np
import pytest
from sympy import Rational, Sum

from checks.claims.sampling_sharp import for_relu_ntk
from checks.execution.context import Context
from checks.model.verdict import Verdict
from checks.run.catalogue import builtin_claims
from theory.summands import eigenvalue, squared_eigenvalue
from theory.symbols import K, eps, kappa, n

CONTEXT = Context("test", 1e-9)


def claim(name):
    (found,) = builtin_claims(f"sampling.{name}")
    return found


@pytest.mark.parametrize("name", ["gram", "compressed", "action", "bernstein.gram", "bernstein.action"])
def test_a_dropped_factor_breaks_the_proof(name):
    (proof,), tail = claim(name).methods, claim(name).statement
    assert proof(tail, CONTEXT).verdict is Verdict.PROVED
    for changed in tail / 2, tail.subs(eps, eps * Rational(101, 100)):
        assert proof(changed, CONTEXT).verdict is Verdict.INCONCLUSIVE


@pytest.mark.parametrize("name", ["gram", "compressed", "action"])
def test_a_changed_sharp_bound_breaks_the_proof(name):
    (proof,), sharp = claim(f"sharp.{name}").methods, claim(f"sharp.{name}").statement
    assert proof(sharp, CONTEXT).verdict is Verdict.PROVED
    for changed in sharp.tail / 2, sharp.tail.subs(K, K - 1), sharp.tail.subs(n, n + 2):
        assert proof(replace(sharp, build=lambda tail=changed: tail), CONTEXT).verdict is Verdict.INCONCLUSIVE


def test_a_smaller_constant_breaks_the_proof():
    (proof,) = claim("orthonormal").methods
    assert proof(Rational(2), CONTEXT).verdict is Verdict.PROVED
    assert proof(Rational(7, 5), CONTEXT).verdict is Verdict.INCONCLUSIVE


def written_out(term, *limits):
    if not limits:
        return term
    *inner, (index, first, last) = limits
    return sum(written_out(*(part.subs(index, i) for part in (term, *inner))) for i in range(first, last + 1))


@pytest.mark.parametrize("top", [0, 1, 3])
def test_compiled_sums_agree_with_quadrature_and_explicit_terms(top):
    nodes, weights = np.polynomial.legendre.leggauss(60)
    angle = np.pi * (nodes + 1) / 2
    values = (np.sin(angle) + (np.pi - angle) * (2 * np.cos(angle) + 1)) / (2 * np.pi)
    tail = claim("sharp.compressed").statement.tail
    explicit = tail.subs({K: top, n: 101, kappa: Rational(3, 2), eps: Rational(1, 2)})
    explicit = explicit.replace(Sum, written_out)
    for power, function in (1, eigenvalue), (2, squared_eigenvalue):
        terms = {
            f: weights @ (values**power * np.cos(int(f.args[0]) * angle)) / 2
            for f in explicit.atoms(function)
        }
        explicit = explicit.subs(terms)
    assert for_relu_ntk(tail)(n=101, K=top, kappa=1.5, eps=0.5) == pytest.approx(float(explicit))
