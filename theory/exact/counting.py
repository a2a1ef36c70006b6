"""How many spherical harmonics there are of each degree, and how large they get."""

from sympy import Eq, Expr, Function, Integer, Symbol, binomial, sqrt

from theory.exact.general_term import Branch, GeneralTerm
from theory.proofs.derivation import Derivation
from theory.proofs.lemmas import INDUCTION, SPHERICAL_HARMONICS
from theory.symbols import d, j, k

N = Symbol("N", integer=True, positive=True)  # N(d, k)


def _forms(degree: Expr) -> Expr:
    """The number of monomials of a degree in d + 1 variables."""
    return binomial(degree + d, degree)


def general_multiplicity(derivation: Derivation) -> GeneralTerm:
    """N(d, k) for symbolic k and d."""
    general = _forms(k) - _forms(k - 2)
    low = [Branch(degree, _forms(Integer(degree)), alone=True) for degree in (0, 1)]
    branches = (*low, Branch(2, general), Branch(3, general))
    for branch, degrees in zip(branches, ("k = 0", "k = 1", "k ≥ 2"), strict=False):
        name = Function("N")(d, branch.first if branch.alone else k)
        derivation.cite(
            SPHERICAL_HARMONICS,
            f"count monomials, for {degrees}",
            Eq(name, branch.expression, evaluate=False),
        )
    return GeneralTerm(branches)


def general_rank(derivation: Derivation) -> GeneralTerm:
    """r_k, the number of harmonics of degree below k."""
    counts = general_multiplicity(derivation)
    rank = _forms(k - 1) + _forms(k - 2)
    derivation.equal("r_2 counts degrees 0 and 1", counts.at(0) + counts.at(1), rank.subs(k, 2))
    derivation.equal(
        "r_(k+1) = r_k + N(d,k), for k ≥ 2",
        rank + counts.branch(2).expression,
        rank.subs(k, k + 1),
        where={k: 2 + j},
    )
    derivation.cite(INDUCTION, "so for k ≥ 2", Eq(Function("r")(k), rank, evaluate=False))
    low = (Branch(0, Integer(0), alone=True), Branch(1, counts.at(0), alone=True))
    return GeneralTerm((*low, Branch(2, rank), Branch(3, rank)))


def largest_harmonic(derivation: Derivation) -> Expr:
    """The largest value of a harmonic of mean square 1, in its degree's multiplicity N."""
    value, others = Symbol("Y", real=True), Symbol("others", nonnegative=True)
    squares = N  # N · P_k(1)
    derivation.cite(
        SPHERICAL_HARMONICS,
        "complete Y to an orthonormal basis, and add up its squares at x",
        Eq(value**2 + others, squares, evaluate=False),
    )
    bound = sqrt(derivation.at_most("so Y(x)² is at most N", squares - others, squares))
    derivation.equal("the harmonic Z = Σ Y(x) Y / √N has mean square 1", squares / bound**2, Integer(1))
    return derivation.equal("and attains that bound, at x", squares / bound, bound)
