import pytest
import sympy
from sympy import Identity, MatrixSymbol, Rational, gamma

from theory.errors import Disproved, Unproved
from theory.exact.general_term import Branch, GeneralTerm
from theory.learning import dynamics
from theory.learning.convergence import ell, prove_rates
from theory.learning.dynamics import A, C, G, H, Phi, PhiPlus, T, eta, lam
from theory.proofs.derivation import Derivation
from theory.proofs.matrices import MatrixAlgebra
from theory.symbols import D, d, k, n

X, Y = (MatrixSymbol(name, n, n) for name in "XY")


def test_matrices_do_not_commute():
    algebra = MatrixAlgebra(Derivation(), {n: 2}, {})
    algebra.equal("two squares", (X + Y) * (X - Y), X * X - X * Y + Y * X - Y * Y)
    with pytest.raises(Unproved):
        algebra.equal("two squares", (X + Y) * (X - Y), X * X - Y * Y)
    with pytest.raises(Disproved) as failure:
        algebra.conclude("a product", X * Y, Y * X)
    x, y = (sympy.Matrix(sympy.sympify(failure.value.witness[name])) for name in "XY")
    assert x * y != y * x


@pytest.mark.parametrize(("size", "left", "right"), [(1, X * Y, Y * X), (3, X.T, X), (2, 2 * X, n * X)])
def test_holding_on_the_example_proves_nothing(size, left, right):
    with pytest.raises(Unproved):
        MatrixAlgebra(Derivation(), {n: size}, {}).conclude("only here", left, right)


def test_a_left_inverse_is_not_a_right_inverse():
    algebra = MatrixAlgebra(Derivation(), {n: 3, D: 2}, dynamics._DEFINITIONS, dynamics._SQUARES)
    with pytest.raises(Disproved):
        algebra.conclude("the projector", Phi * PhiPlus, Identity(n))


@pytest.mark.parametrize(
    ("table", "name", "corrupt"),
    [
        ("_SQUARES", G, Phi.T * Phi),
        ("_SQUARES", H, Phi.T * A * Phi),
        ("_DEFINITIONS", PhiPlus, Phi.T / n),
        ("_DEFINITIONS", C, H * G.inv()),
    ],
)
def test_a_corrupt_definition_breaks_the_proof(table, name, corrupt, monkeypatch):
    monkeypatch.setitem(getattr(dynamics, table), name, corrupt)
    with pytest.raises(Unproved):
        dynamics.prove_identity_block(Derivation(), Phi * C.inv() * PhiPlus)


@pytest.mark.parametrize("corrupted", range(4))
def test_each_matrix_step_of_the_filter_is_checked(corrupted, monkeypatch):
    equal, calls = MatrixAlgebra.equal, iter(range(10))

    def doubled(self, reason, left, right):
        return equal(self, reason, left, 2 * right if next(calls) == corrupted else right)

    monkeypatch.setattr(MatrixAlgebra, "equal", doubled)
    with pytest.raises(Unproved):
        dynamics.derive_fitted_share(Derivation())


def test_the_filter_is_the_plain_iteration():
    fitted = 0
    for steps in range(5):
        assert dynamics.fitted_share().subs({eta: Rational(1, 3), lam: 5, T: steps}) == fitted
        fitted += Rational(5, 3) * (1 - fitted)


def test_theorem_sample_size_passes_over_null_degrees():
    spectrum = [0.5, 0.25, 0.05, 0.0, 0.049, 0.0, 0.001]
    assert dynamics.theorem_sample_size(spectrum, 2, 1, 0.5) == pytest.approx(4 * (3 * 4) ** 2)
    assert dynamics.theorem_sample_size(spectrum, 2, 2, 0.5) == pytest.approx(4 * 1000**2)
    assert dynamics.theorem_sample_size(spectrum, 2, 4, 0.5) == pytest.approx(4 * (9 * 18) ** 2)


def spectrum(*, linear=1 / (d + 1), odd=0):
    """Even eigenvalues that fall like d^(−k) and like k^(−d): one power of k slower than the ReLU kernel."""
    even = gamma(d) * gamma(k + 1) / gamma(k + d + 1) * d
    branches = [Branch(0, sympy.S.One, alone=True), Branch(1, linear, alone=True), Branch(2, even)]
    return GeneralTerm((*branches, Branch(3, sympy.sympify(odd))))


def test_rates_follow_the_spectrum():
    prove_rates(Derivation(), spectrum(), in_dimension=-ell, in_degree=-d)
    with pytest.raises(Disproved) as failure:
        prove_rates(Derivation(), spectrum(), in_dimension=2 - k, in_degree=-d)
    assert failure.value.witness == {"k": 3, "derived": "2/d**2", "stated": "1/d", "limit of their ratio": 0}


@pytest.mark.parametrize("broken", [spectrum(odd=1 / k), spectrum(linear=1 / d**3)])
def test_rates_need_null_odd_degrees_and_a_falling_order(broken):
    with pytest.raises(Unproved):
        prove_rates(Derivation(), broken, in_dimension=-ell, in_degree=-d)
