"""How the sampling errors fall with n, on the circle and on spheres."""

from dataclasses import dataclass, replace

import numpy as np
from sympy import Dummy, Expr, Function, Le, Rational, S, Symbol, log, sqrt

from checks.claims.sampling import ACTION_TAIL, COMPRESSED_TAIL, GRAM_TAIL, SETTING, small_sample
from checks.execution.context import Context
from checks.methods.mean import mean_equals
from checks.methods.rate import rate_within
from checks.methods.tail import TailSearch
from checks.methods.untyped_proof import Proof
from checks.methods.written_out import errors_as_defined
from checks.model.evidence import Evidence
from checks.model.sources import THESIS, cao
from checks.model.untyped import UntypedClaim as Claim
from checks.model.verdict import Verdict, weakest
from checks.tails.curves import TailCurve
from checks.tails.ranges import Case
from checks.tails.statistics import named_statistic
from theory.arithmetic.multiplicity import multiplicity
from theory.concentration import tail_bounds
from theory.concentration.inequalities import hoeffding
from theory.concentration.sampling import M
from theory.concentration.sharp_bounds import derive_frobenius
from theory.concentration.tail_order import weaken
from theory.proofs.derivation import Derivation
from theory.proofs.lemmas import UNION_BOUND
from theory.symbols import D, K, delta, eps, j, kappa, n


def sampled_errors(statistic: str, case: Case, context: Context, *, trials: int) -> np.ndarray:
    experiment = named_statistic(statistic).experiment(case)
    return context.sample(
        f"{statistic} {case}", experiment.sampler, trials=trials, batch=64, **experiment.arguments
    )


def joined_slopes(parts: dict[str, Evidence], lead: str) -> Evidence:
    """Several rates as one piece of evidence. The first that fails speaks for all."""
    verdict = weakest(*(part.verdict for part in parts.values()))
    first = next(part for part in parts.values() if part.verdict is verdict)
    summary = first.summary
    if verdict.passes:
        summary = lead + ", ".join(
            f"{part.details['measured']:+.2f} ({name})" for name, part in parts.items()
        )
    figures = [figure for part in parts.values() for figure in part.figures]
    return replace(first, summary=summary, details={k: v.details for k, v in parts.items()}, figures=figures)


@dataclass(frozen=True)
class Rate:
    """The errors go like n^exponent, and n·E‖G − I‖²_F = frobenius."""

    exponent: Rational
    frobenius: Expr


def _slopes(rate: Rate, context: Context) -> Evidence:
    sizes = context.pick(quick=(64, 256, 1024), full=(64, 256, 1024, 4096))
    trials = context.pick(quick=512, full=1024)
    parts = {}
    for name, statistic in ("G", "gram"), ("H", "compressed"), ("AΦ", "action"):
        errors = {
            size: sampled_errors(statistic, {"n": size, "K": 2}, context, trials=trials) for size in sizes
        }
        parts[name] = rate_within(
            f"error of {name}", errors, float(rate.exponent), context.alpha / 3, margin=0.1
        )
    return joined_slopes(parts, "slopes ")


def _prove_one_event(derivation: Derivation, rate: Rate) -> str:
    """Each tail is δ/3 at its radius, so the three hold together with probability 1 − δ."""
    every_delta, failure = {delta: 1 / (1 + Dummy("u", nonnegative=True))}, S.Zero
    for route, tail, radius in (
        (tail_bounds.gram_hoeffding, GRAM_TAIL, sqrt(8 * log(6 * D**2 / delta))),
        (tail_bounds.compressed_mcdiarmid, COMPRESSED_TAIL, kappa * sqrt(32 * log(6 * D**2 / delta))),
        (tail_bounds.action_hoeffding, ACTION_TAIL, kappa * sqrt(4 * log(6 * n * D / delta))),
    ):
        weaken(derivation, tail_bounds.on_domain(derivation, route, circle=True), tail)
        radius = derivation.positive("the radius, for δ ≤ 1", radius * n**rate.exponent, where=every_delta)
        failure += derivation.equal("the tail at its radius", tail.subs(eps, radius), delta / 3)
    chance = Function("P")(Symbol("failure"))
    derivation.cite(UNION_BOUND, "one of the three exceeds its radius", Le(chance, failure, evaluate=False))
    derivation.at_most("the stated chance of failure", failure, delta)
    derivation.conclude("n·E‖G − I‖²_F", n * derive_frobenius(derivation), rate.frobenius.subs(D, 2 * K + 1))
    return "the three radii hold on one event"


def _frobenius(rate: Rate, context: Context) -> Evidence:
    sample = small_sample(context)
    modes = len(sample.eigenvalues)
    squares = sample.n * ((sample.gram - np.eye(modes)) ** 2).sum(axis=(1, 2))
    return mean_equals("n‖G − I‖²_F", squares, float(rate.frobenius.subs(D, modes)), context.alpha)


RATE = Claim(
    id="sampling.rate",
    title="All three sampling errors fall like n^(−1/2)",
    text="With probability 1 − δ the errors of G, H and AΦ are at once at most √(8 log(6D²/δ)/n), "
    "κ√(32 log(6D²/δ)/n) and κ√(4 log(6nD/δ)/n). Their means do fall like n^(−1/2), "
    "and n·E‖G − I‖²_F = D(D−1).",
    latex=r"\|G - I\|_{\max},\ \|H - \Lambda^{(n)}\|_{\max},\ \|A\Phi - \Phi\Lambda^{(n)}\|_{\max} "
    r"= \tilde O\left(n^{-1/2}\right)",
    source=THESIS,
    assumptions=SETTING,
    notes=(
        "The radii and the identity are proved. That the errors fall no faster is measured at K = 2, "
        "as a log-log slope within 0.1 of −1/2.",
        "The identity for the Frobenius norm is ours.",
    ),
    statement=Rate(Rational(-1, 2), D * (D - 1)),
    methods=[_slopes, Proof(_prove_one_event)],
    cross_checks=[_frobenius, errors_as_defined],
    twins={
        "the rate 1/n": Rate(Rational(-1), D * (D - 1)),
        "the rate n^(−1/4)": Rate(Rational(-1, 4), D * (D - 1)),
        "D² for D(D−1)": Rate(Rational(-1, 2), D**2),
    },
    expected=Verdict.CONSISTENT,
)


def _prove_constant(derivation: Derivation, constant: Rational) -> str:
    tail = tail_bounds.gram_hoeffding(derivation, M).subs(eps, constant * M**2 * sqrt(log(D / delta) / n))
    # These run over every δ in (0, 1] and every r ≥ 2.
    domain = {delta: 1 / (1 + Dummy("u", nonnegative=True)), D: 2 + j}
    derivation.at_most("the tail at the stated radius, for r ≥ 2", tail.subs(domain), delta.subs(domain))
    derivation.equal("for r = 1, V is constant", hoeffding(derivation, S.One, about=S.One), S.Zero)
    return f"C = {constant} works, by Hoeffding and the union bound"


@dataclass(frozen=True)
class _MeasuredConstant:
    dim: int

    def __call__(self, constant: Rational, context: Context) -> Evidence:
        def radius(*, n: int, K: int, D: int, delta: np.ndarray, **_: float) -> np.ndarray:
            return float(constant) * multiplicity(self.dim, K) * np.sqrt(np.log(D / delta) / n)

        search = TailSearch(
            named_statistic("gram", dim=self.dim), {"n": [4, 32, 256], "K": [1, 4 if self.dim == 1 else 2]}
        )
        found = search(TailCurve(radius, form="error"), context)
        if found.slack is None:
            return found
        measured = float(constant) / found.slack
        summary = f"on S^{self.dim} the trials need C = {measured:.2f} at δ = 0.05"
        return replace(found, summary=summary, details={**found.details, "measured_constant": measured})


ORTHONORMAL = Claim(
    id="sampling.orthonormal",
    title="Sampled spherical harmonics are nearly orthonormal",
    text="With probability 1 − δ, ‖VᵀV − I‖_max ≤ C M² √(log(r/δ)/n), and C = 2 works.",
    latex=r"\|V^\top V - I\|_{\max} \le 2 M^2 \sqrt{\frac{\log(r/\delta)}{n}}",
    source=cao("Lemma 4.1"),
    assumptions=(
        "n independent uniform points of S^d; V has r columns Y(x_i)/√n, orthonormal harmonics with |Y| ≤ M",
        "V spans whole eigenspaces, so r = 1 means the constant",
    ),
    notes=(
        "The source leaves C unstated; its value is ours. The trials take M² = N(d,K) at the top degree K.",
    ),
    statement=Rational(2),
    methods=[Proof(_prove_constant)],
    cross_checks=[_MeasuredConstant(1), _MeasuredConstant(2)],
    twins={"C = 1/3": Rational(1, 3)},
    expected=Verdict.PROVED,
)

CLAIMS = (RATE, ORTHONORMAL)
