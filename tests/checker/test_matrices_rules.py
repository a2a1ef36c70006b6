"""Matrix equations and gradient descent: against numpy, and on what they must refuse."""

import random
from dataclasses import replace

import numpy as np
import pytest

from checks.claims.dynamics import BLOCK, EQUALISED, LINEAR_MODEL, MODES, T, eta, p
from theory.checker.check import Rejected, check
from theory.checker.judgements import Judgement, in_order
from theory.checker.rules.matrices import collected, expansion, taylor
from theory.checker.work import TooMuchWork, allowance
from theory.derivations.matrices import by_rewriting, derive_block, derive_filter
from theory.errors import Unproved
from theory.search.prover import Prover
from theory.statements import matrices as m
from theory.statements.kinds import MatrixEquations
from theory.statements.matrices import IDENTITY, INVERSE, MINUS, PLUS, SAME, SCALED, SHAPE, TRANSPOSE, times
from theory.statements.notions import D, n
from theory.statements.regions import integers, where
from theory.statements.variants import instead
from theory.terms.facts import equal
from theory.terms.functions import gamma
from theory.terms.term import ZERO, Name, Number, is_a
from theory.terms.values import float_at

TESTED = {"matrix_algebra", "transposed", "cancelling", "invertible", "descent_start", "descent_step"}

X, Y, h = map(m.MATRIX, "XYh")
SQUARE = where(SHAPE(X, n, n), SHAPE(Y, n, n), n=integers(1))
WEIGHTS = m.DESCENT(T, eta, m.J, m.y, n)
GRADIENT = m.over(times(TRANSPOSE(m.J), MINUS(times(m.J, WEIGHTS), m.y)), n)
BEND = m.over(times(TRANSPOSE(m.J), m.J), 2 * n)


def descended(steps, step, jacobian, labels, count):
    """With the gradient from central differences, which are exact for a quadratic."""
    weights, basis = np.zeros((jacobian.shape[1], 1)), np.eye(jacobian.shape[1])
    for _ in range(round(steps)):
        up, down = (((labels - jacobian @ (weights + side * basis)) ** 2).sum(0) for side in (1, -1))
        weights = weights - step * (up - down)[:, None] / (4 * count)
    return weights


OPERATIONS = {PLUS: np.add, MINUS: np.subtract, m.TIMES: np.matmul, SCALED: np.multiply, m.DESCENT: descended}
OPERATIONS |= {TRANSPOSE: np.transpose, INVERSE: np.linalg.inv, IDENTITY: lambda size: np.eye(round(size))}


def value(term, matrices, numbers):
    if is_a(term, m.MATRIX):
        return matrices[term]
    if term.head != "quantity":
        return float_at(term, **numbers)
    return OPERATIONS[term.label](*(value(part, matrices, numbers) for part in term.args))


def assert_holds(steps, matrices, numbers):
    for step in steps:
        fact, region = step.conclusion.fact, step.conclusion.region
        at = numbers | {name: domain.low for name, domain in region.domains if domain.is_point}
        if is_a(fact, SAME):
            np.testing.assert_allclose(*(value(side, matrices, at) for side in fact.args), atol=1e-7)
        elif is_a(fact, m.INVERTIBLE):
            assert np.linalg.cond(value(fact.args[0], matrices, at)) < 1e8


def drawn(source, depth):
    if depth == 0:
        return source.choice([X, Y, IDENTITY(n), INVERSE(X)])
    a, b = drawn(source, depth - 1), drawn(source, source.randrange(depth))
    return source.choice([PLUS(a, b), MINUS(a, b), times(a, b), times(b, a), TRANSPOSE(a), SCALED(n - 1, a)])


def test_an_expansion_equals_its_matrix():
    source, normal = random.Random(0), np.random.default_rng(0).normal
    for _ in range(100):
        term, matrices = drawn(source, 4), {X: normal(size=(3, 3)) + 4 * np.eye(3), Y: normal(size=(3, 3))}
        found = np.zeros((3, 3))
        for word, size in collected(expansion(SQUARE, term)).items():
            product = np.eye(3) * float_at(size, n=3)
            for factor, is_turned in word:
                product = product @ value(TRANSPOSE(factor) if is_turned else factor, matrices, {"n": 3})
            found += product
        np.testing.assert_allclose(found, value(term, matrices, {"n": 3}), atol=1e-7)


@pytest.mark.parametrize("seed", range(3))
def test_every_step_of_the_block_holds_for_random_matrices(seed):
    normal, numbers = np.random.default_rng(seed).normal, {"n": 7, "D": 3}
    matrices = {m.Phi: normal(size=(7, 3)), m.A: normal(size=(7, 7))}
    for fact in EQUALISED.region.hypotheses:
        if is_a(fact, SAME):
            matrices[fact.args[0]] = value(fact.args[1], matrices, numbers)
    steps = list(in_order(*check(EQUALISED, derive_block(EQUALISED)).roots))
    assert {"matrix_algebra", "cancelling", "invertible"} <= {step.rule for step in steps}
    assert_holds(steps, matrices, numbers)


@pytest.mark.parametrize("seed", range(3))
def test_every_step_of_the_filter_holds_for_a_random_model(seed):
    normal = np.random.default_rng(seed).normal
    matrices = {m.J: normal(size=(5, 3)), m.y: normal(size=(5, 1)), h: normal(size=(3, 1))}
    matrices[m.A] = matrices[m.J] @ matrices[m.J].T / 5
    spectrum, vectors = np.linalg.eigh(matrices[m.A])
    matrices[m.v] = vectors[:, [-1 - seed]]
    numbers = {
        "n": 5,
        "p": 3,
        "T": 2 + seed,
        "eta": Number("0.3"),
        "lambda": Number(str(spectrum[-1 - seed])),
    }
    steps = list(in_order(*check(MODES.statement, derive_filter(MODES.statement)).roots))
    assert {"transposed", "descent_start", "descent_step"} <= {step.rule for step in steps}
    assert_holds(steps, matrices, numbers)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (times(X, Y), times(Y, X)),
        (TRANSPOSE(X), X),
        (SCALED(2, X), SCALED(n, X)),
        (TRANSPOSE(times(X, Y)), times(TRANSPOSE(X), TRANSPOSE(Y))),
        (times(PLUS(X, Y), MINUS(X, Y)), MINUS(times(X, X), times(Y, Y))),
        *((each, each) for each in (INVERSE(X), SCALED(0, INVERSE(X)), SCALED(1 / (n - 1), X), h, n, ZERO)),
        *((each, each) for each in (SCALED(X, Y), IDENTITY(n / 2), IDENTITY(0), times(X, IDENTITY(n + 1)))),
        (SCALED(0, X), SCALED(0, IDENTITY(n + 1))),
    ],
)
def test_a_false_or_meaningless_equation_is_refused(left, right):
    true = SAME(times(PLUS(X, Y), X), PLUS(times(X, X), times(Y, X)))
    assert Prover(depth=1).by("matrix_algebra", Judgement(true, SQUARE))
    with pytest.raises(Unproved):
        Prover(depth=1).by("matrix_algebra", Judgement(SAME(left, right), SQUARE))


def test_matrices_never_reach_the_algebra_of_numbers():
    for fact in (equal(X * Y, Y * X), equal(X, X)):
        with pytest.raises(Unproved):
            Prover(depth=1).prove(Judgement(fact, SQUARE))


def test_an_equation_that_is_used_must_be_shown():
    goal, one = Judgement(SAME(X, Y), SQUARE), IDENTITY(n)
    with pytest.raises(Unproved):
        Prover(depth=1).by("matrix_algebra", goal, one, goal.fact, one)
    for rule, *arguments in (("transposed", goal.fact), ("cancelling", X, "left"), ("invertible", X, Y)):
        with pytest.raises(Unproved):
            Prover(depth=1).lemma(rule, SQUARE, *arguments)


def test_an_oblong_matrix_has_no_inverse():
    region = BLOCK.given(undone := SAME(times(m.Phi_plus, m.Phi), IDENTITY(D)))
    with pytest.raises(Unproved, match="square"):
        Prover(depth=1).lemma("invertible", region, m.Phi_plus, m.Phi)
    with pytest.raises(Unproved):
        by_rewriting(
            Prover(depth=1), Judgement(SAME(times(m.Phi, m.Phi_plus), IDENTITY(n)), region), [undone]
        )


@pytest.mark.parametrize("place", range(len(EQUALISED.region.hypotheses)))
def test_the_block_needs_each_hypothesis(place):
    kept = tuple(fact for i, fact in enumerate(EQUALISED.region.hypotheses) if i != place)
    with pytest.raises(Unproved):
        derive_block(replace(EQUALISED, region=replace(EQUALISED.region, hypotheses=kept)))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (m.over(times(TRANSPOSE(m.Phi), m.Phi), n), times(TRANSPOSE(m.Phi), m.Phi)),
        (times(INVERSE(m.G), TRANSPOSE(m.Phi)), TRANSPOSE(m.Phi)),
        (times(INVERSE(m.G), m.H), times(m.H, INVERSE(m.G))),
    ],
)
def test_a_corrupt_definition_breaks_the_proof(old, new):
    with pytest.raises(Unproved):
        derive_block(instead(old, new).of(EQUALISED))


@pytest.mark.parametrize(
    ("region", "gradient", "bend"),
    [
        (LINEAR_MODEL, SCALED(2, GRADIENT), BEND),
        (LINEAR_MODEL, GRADIENT, SCALED(0, BEND)),
        (LINEAR_MODEL.given(SHAPE(h, p, 1)), PLUS(GRADIENT, times(BEND, h)), SCALED(0, BEND)),
        (LINEAR_MODEL.given(SHAPE(h, p, 1), SAME(h, SCALED(0, h))), GRADIENT, BEND),
        (LINEAR_MODEL.with_domain("T", integers(-1)), GRADIENT, BEND),
    ],
)
def test_a_step_needs_the_gradient_in_every_direction(region, gradient, bend):
    def stepped(*given):
        prover = Prover(depth=1)
        by_rewriting(prover, taylor(given[0], WEIGHTS, *given[1:]))
        return prover.lemma("descent_step", given[0], WEIGHTS, *given[1:])

    assert stepped(LINEAR_MODEL, GRADIENT, BEND)
    with pytest.raises(Unproved):
        stepped(region, gradient, bend)


def test_descent_is_at_zero_only_at_the_start():
    with pytest.raises(Unproved):
        Prover(depth=1).lemma("descent_start", LINEAR_MODEL, WEIGHTS)
    assert Prover(depth=1).lemma("descent_start", LINEAR_MODEL, m.DESCENT(0, eta, m.J, m.y, n))
    with pytest.raises(Unproved):
        Prover(depth=1).lemma("descent_start", LINEAR_MODEL, m.DESCENT(0, eta, m.J, m.y, gamma(0)))


def test_a_number_cannot_pose_as_a_matrix():
    posing = SAME(SCALED(Name("Y"), X), SCALED(Name("Y"), X))
    step = Prover(depth=1).by("matrix_algebra", Judgement(posing, SQUARE))
    with pytest.raises(Rejected, match="no domain"):
        check(MatrixEquations((posing,), SQUARE), [step])


def test_a_huge_expansion_is_stopped():
    with pytest.raises(TooMuchWork), allowance(15e6):
        expansion(SQUARE, times(*[PLUS(X, Y)] * 60))
