"""The one list of classical results that proofs take on trust."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Lemma:
    name: str
    statement: str


EXPECTATION = Lemma(
    "Rules of expectation",
    "Expectation is linear and monotone, factors over independent variables, and may be taken in stages. "
    "N(0, v) has the moments (2p−1)!!·v^p at the powers 2p, and 0 at odd powers.",
)
CALCULUS = Lemma(
    "Fundamental theorem of calculus",
    "If F′ = f is continuous on [a, b], the integral of f over [a, b] is F(b) − F(a). "
    "For b = ∞, F(b) is the limit of F.",
)
MEAN_VALUE = Lemma(
    "Mean value theorem",
    "A function that is continuous on an interval and smooth inside it rises if f′ ≥ 0 there, strictly if "
    "f′ > 0. If the interval is closed and bounded and f″ ≤ 0, it is least at an end.",
)
EXPONENTIAL = Lemma(
    "Exponential",
    "exp is increasing, outgrows every polynomial, and has exp(x) ≥ e·x. "
    "A number in [0, 1] is at most each of its roots.",
)
INDUCTION = Lemma("Induction", "Two sequences with the same first term and the same steps are equal.")
SPHERICAL_HARMONICS = Lemma(
    "Spherical harmonics",
    "Harmonics of degree k complement |x|² times the forms of degree k−2 among the C(k+d, k) forms of "
    "degree k. The degrees are orthogonal and span L²(S^d). An orthonormal basis of degree k has "
    "Σ Y(x) Y(x′) = N(d,k) P_k(⟨x,x′⟩), and P_k(1) = 1. On the circle: 1, √2 cos kφ and √2 sin kφ.",
)
FUNK_HECKE = Lemma(
    "Funk–Hecke",
    "A bounded measurable kernel κ(⟨x,x′⟩) multiplies every harmonic of degree k by E[κ(t) P_k(t)].",
)
UNION_BOUND = Lemma("Union bound", "The chance of a union is at most the sum of the chances.")
HOEFFDING = Lemma(
    "Hoeffding",
    "A sum S of N independent terms, each in an interval of length L, has "
    "P(|S − ES| ≥ ε) ≤ 2 exp(−2ε²/(N L²)).",
)
MCDIARMID = Lemma(
    "McDiarmid",
    "A function F of N independent variables, each of which moves it by at most c, has "
    "P(|F − EF| ≥ ε) ≤ 2 exp(−2ε²/(N c²)).",
)
BERNSTEIN = Lemma(
    "Bernstein",
    "A mean of N independent centred terms of variance at most v and size at most b has "
    "P(|mean| ≥ ε) ≤ 2 exp(−Nε²/(2v + 2bε/3)). So has the mean of such a symmetric term over all pairs "
    "of n i.i.d. points, with N = ⌊n/2⌋ (Hoeffding's blocks).",
)
