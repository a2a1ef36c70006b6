"""Quantities about the random neurons of a two-layer network."""

from functools import partial

from theory.statements.kinds import AllOf, all_of, relation
from theory.statements.notions import m, named, theta
from theory.statements.regions import integers, reals, where
from theory.terms.term import HALF, PI, Name, Notion, Term, is_a

MOST_ORDER = 16  # of an arc-cosine kernel

# A neuron's output weight, and its input weights in the plane of the inputs, each scaled to variance 1.
a, w1, w2 = map(Name, ("a", "w_1", "w_2"))


def _mean_template(sign: str, x: Term, value: Term) -> str:
    return sign + ("#2" if is_a(value, GAUSSIAN) else "&2")


# (name, term): the mean over a standard normal variable.
GAUSSIAN: Notion = Notion(
    "gaussian mean",
    partial(_mean_template, "E_#1 "),
    partial(_mean_template, r"\mathbb{E}_{#1}\, "),
    binds=True,
    loose=True,
)
# 1 where its argument is positive, and 0 elsewhere.
GATE = Notion("gate", "H(#1)", r"H\left(#1\right)")


def _entry_template(name: Term, part: Term, width: Term, p: Term, q: Term, *, style: int = 0) -> str:
    """The diagonal is real."""
    lead = "" if p == q and part.label == "Re" else ("#2 ", r"\operatorname{#2}")[style]
    return lead + ("E[B_@3[#1](#4, #5)]", r"\mathbb{E}\left[B_{#3}[#1]\left(#4, #5\right)\right]")[style]


# Each of these begins with the name of a two-layer kernel, and is about that network at its start.
# (name, m, angle): √E[(K_m − κ)²], for the tangent kernel K_m at width m and its limit κ.
KERNEL_ERROR = Notion("kernel error", "rms_@2[#1](#3)", r"\operatorname{rms}_{#2}[#1]\left(#3\right)")
# (name, "Re" or "Im", m, p, q): the mean of an entry of K_m on the circle, in the basis exp(ipφ).
MEAN_ENTRY = Notion("mean entry", _entry_template, partial(_entry_template, style=1))
# (name, n, p, q): the nth moment of one neuron's entry, less its phase.
ENTRY_MOMENT = Notion("entry moment", "M_@2[#1](#3, #4)", r"M_{#2}[#1]\left(#3, #4\right)")
# (name, k): the limit of m·E‖P̂_k − P_k‖²_F, where P̂_k projects on K_m's eigenvectors nearest frequency k.
MISALIGNMENT = Notion("misalignment", "A_@2[#1]", "A_{#2}[#1]")


def tends_to(name: str, formula: Term, *, on_diagonal: Term) -> AllOf:
    """Its kernel tends to the formula, with an error ∝ m^(−1/2) that is given at m = 1 and θ = 0."""
    angles = where(theta=reals(0, PI))
    error, at_width_one = KERNEL_ERROR(name, m, theta), KERNEL_ERROR(name, 1, theta)
    return all_of(
        relation(named(name), "=", formula, region=angles),
        relation(error, "=", at_width_one * m**-HALF, region=angles.with_domain("m", integers(1))),
        relation(KERNEL_ERROR(name, 1, 0), "=", on_diagonal),
    )
