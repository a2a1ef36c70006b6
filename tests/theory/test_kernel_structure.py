"""A kernel, the term that names it and the options that choose it."""

import pickle

import pytest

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
