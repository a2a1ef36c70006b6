"""False tails and false steps that were once accepted, and the true ones beside them."""

from dataclasses import replace
from functools import reduce

import pytest
from sympy import E, Function, Le, Mod, Rational, S, Sum, Symbol, cos, exp, log, sqrt

from checks import bound_claim, custom_statistic, named_statistic
from theory import Derivation, Unproved, bernstein, formula_kernel, hoeffding, mcdiarmid, union_bound, weaken
from theory.checker.check import Rejected, check_steps
from theory.checker.judgements import Judgement, Step
from theory.statements.sampling import CHANCE, LARGEST, p, q
from theory.summands import Mode, eigenvalue, kernel, x, y
from theory.symbols import K, eps, kappa, n
from theory.terms.facts import at_most
from theory.terms.term import ONE, ZERO, Term

a, b, k = Symbol("a", real=True), Symbol("b", real=True), Symbol("k", integer=True)
M, f = Symbol("M", positive=True), Function("f")


@pytest.mark.parametrize("total", [Sum(k, (k, 5, 1)), Sum(1 / k, (k, 5, 1)), Sum(k, (k, 3, K))])
def test_a_sum_that_runs_backwards_has_the_value_that_sympy_gives_it(total):
    Derivation().conclude("", total, total.doit())


def test_a_sum_that_runs_backwards_is_not_0():
    with pytest.raises(Unproved):
        Derivation().equal("", Sum(k, (k, 5, 1)), 0)


def test_no_event_is_counted_negatively():
    derivation = Derivation()
    each = hoeffding(derivation, cos(y))
    bound = union_bound(derivation, [(Sum(1, (k, 3, K)), each)])
    assert [bound.subs(K, top).doit() / each for top in (0, 2, 5)] == [0, 0, 3]
    each = bernstein(derivation, K * cos(y), variance=K**2 + 1)  # its proof supposes that K > 0
    with pytest.raises(Unproved):
        union_bound(derivation, [(K - 1, each)])


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (1 / (sqrt(a) * sqrt(b) + 3), 1 / (sqrt(a * b) + 3)),  # 1/2 and 1/4 at a = b = −1
        (1 / (log(a) + log(b) + 1), 1 / (log(a * b) + 1)),
        (f(sqrt(a) * sqrt(b)), f(sqrt(a * b))),
    ],
)
def test_only_poles_are_left_out(left, right):
    with pytest.raises(Unproved):
        Derivation().equal("", left, right)
    positive = {a: M, b: Symbol("N", positive=True)}
    assert Derivation().equal("", left, right, where=positive) == right


def test_two_functions_of_one_name_are_not_one():
    with pytest.raises(Unproved):
        Derivation().equal("", Function("f", positive=True)(a), Function("f", negative=True)(a))


def test_a_size_of_0_in_one_tail_does_not_excuse_the_others():
    derivation = Derivation()
    derived = union_bound(derivation, [(1, hoeffding(derivation, size * cos(y))) for size in (K, 1)])
    slowest = exp(-n * eps**2 / (2 * (K + 1) ** 2))
    weaken(derivation, derived, 4 * slowest)
    with pytest.raises(Unproved):
        weaken(derivation, derived, 4 * K * slowest)
    with pytest.raises(Unproved):
        weaken(derivation, exp(-n) / K, K * exp(-n))


def test_an_altered_step_is_no_tail():
    derivation = Derivation()
    hoeffding(derivation, cos(y))
    (step,) = derivation.steps
    derivation.steps.append(replace(step, relation=Le(step.relation.lhs, 0, evaluate=False)))
    with pytest.raises(Unproved, match="no earlier step"):
        union_bound(derivation, [(3, S.Zero)])


@pytest.mark.parametrize("harmonics", [cos(y) + Mode(1, y, M), 1 + Mode(0, y, M)])
def test_no_eigenvalue_is_both_of_a_frequency_and_of_a_mode(harmonics):
    assert not bernstein(Derivation(), kernel(x, y) * harmonics).has(eigenvalue)


def test_what_cancels_in_a_summand_does_not_widen_its_range():
    moves = 2 * (n - 1) * (E - 1 / E) / n**2  # its diagonal is constant
    mcdiarmid(Derivation(), exp(cos(x - y)), difference=moves)
    summand = kernel(x, y) * Mode(1, y, M) + Mode(1, x, M)
    size, variance = M * (kappa + abs(eigenvalue(1))), (M * kappa + M) ** 2
    exponent = log(bernstein(Derivation(), summand) / 2).expand(force=True)
    assert (exponent + n * eps**2 / (2 * variance + Rational(2, 3) * size * eps)).simplify() == 0


def test_an_unknown_function_is_a_constant_only_if_it_is_real_and_free_of_the_points():
    g = Function("g", positive=True)
    for size in g(K), 1 + Mod(K, 3), eigenvalue(K):
        assert hoeffding(Derivation(), size * cos(y)).equals(2 * exp(-n * eps**2 / (2 * size**2)))
    for summand in f(K) * cos(y), g(y), g(x) * cos(y):
        with pytest.raises(Unproved):
            hoeffding(Derivation(), summand)


def test_a_root_has_its_derivative_where_it_is_smooth():
    Derivation().derivative("", sqrt(1 - a**2), a, -a / sqrt(1 - a**2))
    with pytest.raises(Unproved):
        Derivation().derivative("", sqrt(1 - a**2), a, -abs(a) / sqrt(1 - a**2))


def test_a_union_pays_for_each_copy_of_its_statistic():
    entry = reduce(lambda inner, _: Term("add", inner, inner), range(12), p)
    arguments = (CHANCE(LARGEST(p, entry, 0, 1), 1), q, ZERO, ONE, ZERO, *[q, ONE] * 1000)
    with pytest.raises(Rejected, match="past the limit"):
        check_steps([Step("union_bound", arguments, Judgement(at_most(0, 1)))])


def test_a_users_statistic_does_not_print_as_a_named_one():
    own = custom_statistic(lambda generator, n: 1.0, {"n": [4]}, name="gram")
    assert len({bound_claim(each, tail="exp(-n * eps)").statement.text() for each in (own, "gram")}) == 2


def test_a_proof_for_positive_kappa_says_nothing_of_the_zero_kernel():
    tail = "sign(kappa) * 2 * D^2 * exp(-n * eps^2 / 8)"
    zero, other = (named_statistic("gram", kernel=formula_kernel(each)) for each in ("0", "cos(theta)"))
    assert bound_claim(zero, tail=tail).proof is None
    assert bound_claim(other, tail=tail).proof is not None
