"""A kernel, the term that names it and the options that choose it."""

import pickle
from dataclasses import replace

import pytest
import sympy

from theory import Kernel, closed_form, eigenvalues, symbols
from theory.errors import InputError
from theory.kernels.choice import kernel_from, kernel_of
from theory.statements.notions import mu, theta
from theory.terms.printing import latex, text
from theory.terms.term import Name


@pytest.mark.parametrize(
    ("options", "shown"),
    [
        ({}, "relu-ntk"),
        ({"name": "relu-ntk-he", "frozen": "last"}, "relu-ntk-he[last layer frozen]"),
        ({"name": "ntk", "weight_std": "sqrt(2)", "bias_std": 0}, "ntk"),
        ({"name": "nngp", "depth": 3, "activation": "leaky-relu"}, "nngp[depth 3, leaky-relu]"),
        ({"name": "ntk", "activation": "leaky-relu", "slope": 0}, "ntk[leaky-relu, slope 0]"),
        ({"name": "ntk", "bias_std": 0.1, "frozen": "first"}, "ntk[bias std 0.1, first layer frozen]"),
        ({"formula": "t/t + acos(t)"}, "cos(θ)/cos(θ) + acos(cos(θ))"),
    ],
)
def test_a_term_names_its_kernel(options, shown):
    kernel = kernel_from(**options)
    assert text(mu(kernel.term)) == f"μ_k[{shown}]"
    assert "#" not in latex(mu(kernel.term))
    assert kernel_of(pickle.loads(pickle.dumps(kernel.term))).structure == kernel.structure


def test_a_kernel_with_a_free_parameter_is_refused():
    with pytest.raises(InputError, match="sigma has no value"):
        kernel_of(theta * Name("sigma"))


@pytest.mark.parametrize(
    "options",
    [
        {"formula": "abs(t) + t^2"},
        {"name": "ntk", "depth": 2, "bias_std": 0.1},
        {"name": "ntk", "depth": 2, "activation": "tanh", "weight_std": 1},
    ],
)
def test_a_kernel_made_by_hand_from_the_views_is_the_same(options):
    kernel = kernel_from(**options)
    copy = Kernel("mine", kernel.formula, kernel.steps, kernel.diagonal, kernel.parity)
    assert eigenvalues(copy, 2, 3) == eigenvalues(kernel, 2, 3)
    assert copy.trace == kernel.trace
    assert replace(kernel, name="mine") == copy != kernel
    assert pickle.loads(pickle.dumps(kernel)) == kernel == kernel_from(**options)


def test_a_parity_that_balls_contradict_gives_no_zero():
    kernel = Kernel("mine", sympy.exp(sympy.cos(symbols.theta)), parity=0)
    assert eigenvalues(kernel, 1, 1)[1] == pytest.approx(float(sympy.besseli(1, 1)), rel=1e-14)


def test_a_kernel_made_by_hand_may_have_a_parameter():
    a = sympy.Symbol("a", positive=True)
    kernel = Kernel("mine", a * sympy.cos(symbols.theta))
    assert (kernel.trace, closed_form(kernel, dim=1).at(1)) == (a, a / 2)
