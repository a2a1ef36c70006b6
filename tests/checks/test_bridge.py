import pickle

import pytest
import torch

from checks.spectra.bridge import numeric_kernel
from numerics.networks.deep_kernels import Architecture, integrated_kernels
from theory.errors import InputError
from theory.kernels.kernel import formula_kernel, named_kernel
from theory.kernels.networks import network_kernel
from theory.spectra.spectrum import eigenvalues

# Computed by neural-tangents 0.6.5 (Novak et al., Apache 2.0) in float64, at t = −0.5 and 0.9.
# activation, hidden layers, W_std, b_std, NNGP, NTK
# fmt: off
NEURAL_TANGENTS = [
    ("relu", 1, 1.5, 0.1, [0.2927724114982997, 2.3234650488654456],
     [-0.12840593624621877, 4.284903488158026]),
    ("relu", 3, 1.5, 0.1, [1.7330868230595777, 3.0107258490861004],
     [2.4472405097522856, 9.684213699697235]),
    ("relu", 5, "sqrt(2)", 0.0, [1.394878565556193, 1.8730168404606025],
     [3.014213603972338, 8.121789481222748]),
    ("erf", 1, 1.5, 0.1, [-0.5856892354070528, 1.1975879997417336],
     [-1.2182739649045842, 2.7609650975274445]),
    ("erf", 3, 1.5, 0.1, [-0.3692474764437643, 0.9122041904712072],
     [-1.6123391597772105, 4.804468310577783]),
    ("erf", 5, "sqrt(2)", 0.0, [-0.28872407278572587, 0.6777272434621253],
     [-1.8461173530164006, 5.780280188019809]),
    ("gelu", 1, 1.5, 0.1, [0.06307804986917256, 2.139064210275183],
     [-0.3200880336698759, 4.222020410535302]),
    ("gelu", 3, 1.5, 0.1, [1.0522090386389902, 2.392176417515164],
     [1.3627959139165504, 9.136735360191915]),
    ("gelu", 5, "sqrt(2)", 0.0, [0.6075784127381572, 1.0815598721081578],
     [1.3109151374213899, 6.354483248097525]),
    ("leaky-relu", 1, 1.5, 0.1, [-0.0118293466863773, 2.341781689581011],
     [-0.6038588083594372, 4.388421825408001]),
    ("leaky-relu", 3, 1.5, 0.1, [1.4006931217647645, 3.0869307624802915],
     [1.6571732995088482, 10.329240591827844]),
    ("leaky-relu", 5, "sqrt(2)", 0.0, [1.2719418206687887, 1.956510889799136],
     [2.6149984824781036, 8.966874946072062]),
    ("sin", 1, 1.5, 0.1, [-0.3095065244135972, 0.8929896029448573],
     [-0.7516010034491503, 2.7523118975965697]),
    ("sin", 3, 1.5, 0.1, [-0.17086983770636943, 0.6843497072309813],
     [-0.8360230428986971, 4.520609817352678]),
    ("sin", 5, "sqrt(2)", 0.0, [-0.16498516699131902, 0.5293653376322865],
     [-1.0859775736000903, 5.114715655232108]),
]
# fmt: on
ANGLES = torch.tensor([0, 1e-9, 0.4, 1.7, 3.0, torch.pi], dtype=torch.float64)


def close(found, expected, tolerance=1e-13):
    expected = torch.as_tensor(expected, dtype=torch.float64)
    torch.testing.assert_close(found, expected, rtol=tolerance, atol=tolerance)


def values(kernel, angles=ANGLES):
    return numeric_kernel(kernel).function(angles)


@pytest.mark.parametrize(("activation", "depth", "weight", "bias", "nngp", "ntk"), NEURAL_TANGENTS)
def test_networks_agree_with_neural_tangents(activation, depth, weight, bias, nngp, ntk):
    angles = torch.tensor([-0.5, 0.9], dtype=torch.float64).acos()
    for kind, expected in (("nngp", nngp), ("ntk", ntk)):
        kernel = network_kernel(kind, depth=depth, activation=activation, weight_std=weight, bias_std=bias)
        close(values(kernel, angles), expected)


@pytest.mark.parametrize("activation", ["tanh", "sigmoid"])
def test_hermite_series_agree_with_direct_integration(activation):
    expected = integrated_kernels(Architecture(3, activation, 1.5, 0.3), ANGLES, 96)
    for kind, integrated in zip(("nngp", "ntk"), expected, strict=True):
        kernel = network_kernel(kind, depth=3, activation=activation, weight_std=1.5, bias_std=0.3)
        close(values(kernel), integrated, 1e-12)
        assert float(kernel.trace) == pytest.approx(integrated[0].item(), rel=1e-12)


def test_a_deep_relu_kernel_keeps_its_digits_at_small_angles():
    # To first order each of the L gates loses θ/π of a tangent kernel that has grown to 2l.
    at_zero, nearby = values(network_kernel("ntk", depth=4))[:2].tolist()
    assert at_zero == pytest.approx(10, rel=1e-15)
    assert (at_zero - nearby) / 1e-9 == pytest.approx(20 / torch.pi, rel=1e-5)


def test_the_layers_of_a_network_add_up():
    shape = {"depth": 2, "activation": "gelu", "bias_std": 0.2}
    hidden = values(network_kernel("ntk", frozen="last", **shape))
    close(hidden + values(network_kernel("nngp", **shape)), values(network_kernel("ntk", **shape)))
    close(values(network_kernel("ntk", frozen="first")), values(network_kernel("nngp")))


def test_frozen_two_layer_kernels():
    gate = (torch.pi - ANGLES) / (2 * torch.pi)
    close(values(named_kernel("relu-ntk", frozen="last")), (1 + ANGLES.cos()) * gate)
    close(values(named_kernel("relu-ntk-he", frozen="first")), 2 * values(named_kernel("arccos1")))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("exp(-sqrt(2 - 2*t))", torch.exp(-2 * (ANGLES / 2).sin())),
        ("max(t, 0.1) + 2^t", ANGLES.cos().clamp(min=0.1) + 2 ** ANGLES.cos()),
        ("sin(theta)/theta", torch.sinc(ANGLES / torch.pi)),
        ("sin(theta)/(pi - theta)", torch.sinc(1 - ANGLES / torch.pi)),
        ("binomial(t + 2, 2)", (ANGLES.cos() + 2) * (ANGLES.cos() + 1) / 2),
        ("3", 3 + 0 * ANGLES),
    ],
)
def test_formulas_cross_and_can_be_pickled(text, expected):
    close(pickle.loads(pickle.dumps(numeric_kernel(formula_kernel(text)))).function(ANGLES), expected)


def test_terms_sum_to_the_function():
    kernel = numeric_kernel(named_kernel("arccos2"))
    total = sum(
        ANGLES**p.power * (p.cosine * (p.frequency * ANGLES).cos() + p.sine * (p.frequency * ANGLES).sin())
        for p in kernel.terms
    )
    close(total, kernel.function(ANGLES))
    assert numeric_kernel(network_kernel("ntk", depth=2)).terms is None


def test_a_function_that_torch_lacks_is_refused():
    with pytest.raises(InputError, match="besseli"):
        numeric_kernel(formula_kernel("besseli(3, t)"))


def test_a_sampled_spectrum_follows_the_table():
    # On n equally spaced angles, frequency k has the sum of the μ at all frequencies that alias to it.
    kernel, n = network_kernel("ntk", depth=3, activation="erf", bias_std=0.5), 128
    offsets = (torch.arange(n)[:, None] - torch.arange(n)).abs()
    angles = torch.minimum(offsets, n - offsets).to(torch.float64) * (2 * torch.pi / n)
    table = eigenvalues(kernel, 1, 2 * n)
    aliased = sorted(sum(table[abs(k + i * n)] for i in (-2, -1, 0, 1)) for k in range(n))
    close(torch.linalg.eigvalsh(values(kernel, angles) / n), aliased)
