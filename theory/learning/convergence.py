"""The rate at which training fits the degrees below a cut k on S^d: their least eigenvalue that is not 0."""

from sympy import Eq, Expr, Limit, S, Symbol, oo

from theory.errors import Disproved, Unproved
from theory.exact.asymptotics import LeadingTerm, leading_term
from theory.exact.general_term import GeneralTerm
from theory.proofs.decide import spot_points
from theory.proofs.derivation import Derivation
from theory.proofs.gammas import reduce_gammas
from theory.proofs.lemmas import LIMITS
from theory.symbols import d, j, k

ell = Symbol("ell", integer=True, positive=True)  # the highest degree below the cut that is not null


def prove_rates(derivation: Derivation, term: GeneralTerm, *, in_dimension: Expr, in_degree: Expr) -> None:
    """For every cut k ≥ 2 the rate is Ω(d^in_dimension) as d grows, and Ω(k^in_degree) as k grows.

    ``in_dimension`` may use k and ``ell``. The kernel's odd degrees must vanish from 3 on.
    """
    derivation.include(term.derivation)
    even, odd = term.branch(2), term.branch(3)
    if even.alone or odd.alone:
        raise Unproved("the degrees from 2 on do not follow one formula for each parity")
    derivation.equal("odd degrees from 3 on are null, and are left out", odd.expression, S.Zero)
    top = 2 + 2 * j
    for degree in (0, 1):
        derivation.positive(f"degree {degree} is not null", term.at(degree))
    derivation.positive("nor is any even degree", even.expression, where={k: top})

    constant, linear = (leading_term(term.at(degree), d, derivation) for degree in (0, 1))
    higher = leading_term(even.expression, d, derivation, where={k: top})
    powers = [constant.exponent, linear.exponent, higher.exponent.subs(k, 2)]
    gaps = [powers[0] - powers[1], powers[1] - powers[2], higher.exponent - higher.exponent.subs(k, k + 2)]
    for degrees, gap in zip(("1 below 0", "2 below 1", "k + 2 below k"), gaps, strict=True):
        derivation.positive(
            f"the power of d at degree {degrees}, so for large d the top degree is slowest", gap
        )
    at_top = LeadingTerm(higher.constant.subs(k, top), higher.exponent.subs(k, top))
    for cut, degree, leading in ((top + 1, top, at_top), (top + 2, top, at_top), (S(2), S.One, linear)):
        _at_least(derivation, leading, d, in_dimension.subs({k: cut, ell: degree}), cut)

    ratio = reduce_gammas(even.expression.subs(k, k + 2) / even.expression).subs(k, top)
    derivation.at_most(
        "even eigenvalues fall with the degree, so for large k the top one is slowest", ratio, 1
    )
    for below in (1, 2):
        _at_least(
            derivation, leading_term(even.expression.subs(k, k - below), k, derivation), k, in_degree, k
        )


def _at_least(derivation: Derivation, rate: LeadingTerm, variable: Symbol, stated: Expr, cut: Expr) -> None:
    """rate = Ω(variable^stated). Where it is of lower order, their ratio's limit of 0 disproves that."""
    shortfall = (stated - rate.exponent).expand()
    name, fixed = ("k", cut) if variable == d else ("d", d)
    for point in spot_points(shortfall, fixed):
        if shortfall.subs(point).is_positive:
            value = int(fixed.subs(point))
            truth, claim = (variable ** power.subs(point) for power in (rate.exponent, stated))
            leading = reduce_gammas(rate.constant.subs(point)) * truth
            ratio = Limit(leading / claim, variable, oo)
            derivation.cite(LIMITS, "the rate over the stated power", Eq(ratio, 0, evaluate=False))
            raise Disproved(
                f"at {name} = {value} the rate is {leading}, not Ω({claim})",
                {name: value, "derived": str(leading), "stated": str(claim), "limit of their ratio": 0},
            )
    derivation.positive(f"the leading coefficient in {variable}", rate.constant)
    derivation.at_most(f"the stated power of {variable}, for the cut at {cut}", stated, rate.exponent)
