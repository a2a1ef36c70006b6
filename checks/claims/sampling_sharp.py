"""Tails that are close to the truth, from Bernstein's inequality with each entry's exact variance."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import sympy
from sympy import Abs, Expr, Function, Max, S, Sum, exp, floor, sqrt

from checks.claims.sampling import (
    ACTION_CHANCE,
    COMPRESSED_CHANCE,
    GRAM_CHANCE,
    SETTING,
    SmallSample,
    small_sample,
    tail_search,
)
from checks.execution.context import Context
from checks.methods.mean import mean_equals
from checks.methods.untyped_proof import Proof
from checks.model.evidence import Evidence
from checks.model.sources import OURS
from checks.model.untyped import UntypedClaim as Claim
from checks.model.verdict import Verdict
from checks.tails.binomial import lower_limit, upper_limit
from checks.tails.curves import TailCurve
from checks.tails.evidence import SLACK_LEVEL, slack
from checks.tails.exceedances import count_exceedances
from checks.tails.search import Probe
from theory.concentration import sampling, sharp_bounds
from theory.concentration.sampling import g
from theory.concentration.sharp_bounds import EACH_FREQUENCY, EACH_PAIR, match_sums, waves
from theory.concentration.sharp_bounds import f as k
from theory.exact.circle import general_term
from theory.kernels.kernel import named_kernel
from theory.proofs.derivation import Derivation
from theory.summands import eigenvalue as lam
from theory.summands import expectation, trace, x
from theory.summands import squared_eigenvalue as nu
from theory.symbols import K, eps, kappa, n

_CASE = {"n": 1024, "K": 4}


def _entry(variance: Expr, size: Expr) -> Expr:
    return 2 * exp(-n * eps**2 / (2 * variance + 2 * size * eps / 3))


def _pair_entry(variance: Expr, size: Expr) -> Expr:
    rest = Max(0, eps - 2 * kappa / n)
    return 2 * exp(-floor(n / 2) * rest**2 / (2 * variance + 2 * size * rest / 3))


def _gram_tail() -> Expr:
    return Sum(2 * _entry(S.One, sqrt(2)) + 3 * _entry(S.Half, S.One), *EACH_FREQUENCY) + Sum(
        4 * _entry(S.One, S(2)), *EACH_PAIR
    )


def _compressed_tail() -> Expr:
    constant = _pair_entry(nu(0) - lam(0) ** 2, kappa + Abs(lam(0)))
    with_constant = _pair_entry((nu(0) + nu(k)) / 2, sqrt(2) * kappa)
    diagonal = _pair_entry(nu(0) + nu(2 * k) / 2 - lam(k) ** 2, 2 * kappa + Abs(lam(k)))
    cosine_with_sine = _pair_entry(nu(0) / 2, kappa)
    unequal = _pair_entry(nu(0) / 2 + (nu(g) + nu(2 * k + g)) / 4, 2 * kappa)
    each = 2 * with_constant + 2 * diagonal + cosine_with_sine
    return constant + Sum(each, *EACH_FREQUENCY) + Sum(4 * unequal, *EACH_PAIR)


def _action_tail() -> Expr:
    constant = _entry(nu(0) - lam(0) ** 2, kappa + Abs(lam(0)))
    wave = _entry(nu(0) - lam(k) ** 2 + Abs(nu(2 * k) - lam(k) ** 2), sqrt(2) * (kappa + Abs(lam(k))))
    return n * constant + Sum(2 * n * wave, *EACH_FREQUENCY)


@dataclass(frozen=True)
class Sharp:
    """A tail, built when it is needed. It is claimed for deviations divided by ``tightened``."""

    build: Callable[[], Expr]
    slack: float
    tightened: int = 1

    @property
    def tail(self) -> Expr:
        return _tail(self.build, self.tightened)


@cache
def _tail(build: Callable[[], Expr], tightened: int) -> Expr:
    return build().xreplace({eps: tightened * eps})


@cache
def _coefficient(power: int, frequency: int) -> float:
    """λ for power 1 and ν for power 2, of relu-ntk."""
    expression = named_kernel("relu-ntk").expression
    term = None if expression is None else general_term(expression**power)
    if term is None:
        raise ValueError("relu-ntk has lost its closed form")
    return float(term.at(frequency, 1))


@cache
def for_relu_ntk(expression: Expr) -> Callable[..., np.ndarray]:
    """An expression in λ and ν as a function of the names that a bound may use."""
    # "lambda" cannot be the name of a Python function.
    renamed = expression.replace(lam, Function("lam")).xreplace({trace: named_kernel("relu-ntk").trace})
    coefficients = {"lam": partial(_coefficient, 1), "nu": partial(_coefficient, 2)}
    function = sympy.lambdify((n, K, kappa, eps), renamed, [coefficients, "numpy"])
    return lambda *, n, K=0, kappa=0, eps=0, **_: function(n, K, kappa, eps)


@dataclass(frozen=True)
class _Search:
    statistic: str

    def __call__(self, sharp: Sharp, context: Context) -> Evidence:
        return tail_search(self.statistic)(TailCurve(for_relu_ntk(sharp.tail)), context)


@dataclass(frozen=True)
class _SlackAtMost:
    """The slack is at most s if the error reaches the bound's ε over s one time in twenty or more."""

    statistic: str

    def __call__(self, sharp: Sharp, context: Context) -> Evidence:
        statistic, trials = tail_search(self.statistic).statistic, context.pick(quick=2048, full=8192)
        seen = count_exceedances(statistic, _CASE, context, trials=trials, purpose="slack")
        allowed = TailCurve(for_relu_ntk(sharp.tail)).allowed(statistic.values(_CASE))
        measured = slack(Probe(_CASE, seen, allowed, context.alpha))
        if measured is None:
            return Evidence("slack", Verdict.INCONCLUSIVE, "the bound or the trials never reach 0.05")
        radius = measured * (seen.quantile(SLACK_LEVEL) or 0)
        count = seen.counts[[np.searchsorted(seen.thresholds, radius / sharp.slack) - 1]]
        low, high = (float(end(count, seen.trials, context.alpha)[0]) for end in (lower_limit, upper_limit))
        details = {
            **_CASE,
            "eps": radius,
            "trials": seen.trials,
            "level": context.alpha,
            "share": [low, high],
        }
        summary = f"slack {measured:.2f}× at n = 1024, K = 4; stated at most {sharp.slack}"
        if high < SLACK_LEVEL:
            return Evidence("slack", Verdict.REFUTED, summary, details, {**_CASE, "slack": measured})
        return Evidence("slack", Verdict.CONSISTENT, summary, details, slack=measured)


@cache
def _variances(statistic: str) -> tuple[float, ...]:
    """Of the upper triangle of G or H, or of a row of AΦ about ΦΛ^(n), in the small sample."""
    modes = [S.One, *(wave for frequency in range(1, SmallSample.K + 1) for wave in waves(S(frequency)))]
    pairs = [(row, column) for i, row in enumerate(modes) for column in modes[i:]]
    if statistic == "gram":
        exact = [sampling.variance_over_points(row * column) for row, column in pairs]
    elif statistic == "compressed":
        exact = [sampling.variance_over_pairs(sampling.compressed_summand(*pair)) for pair in pairs]
    else:
        exact = [expectation(sampling.variance_over_points(sampling.action_summand(m)), x) for m in modes]
    return tuple(map(float, for_relu_ntk(sympy.Tuple(*exact))(n=SmallSample.n)))


@dataclass(frozen=True)
class _SampledVariances:
    """The rules that give the bound its variances, held against torch."""

    statistic: str

    def __call__(self, sharp: Sharp, context: Context) -> Evidence:
        sample = small_sample(context)
        trace = sample.family.kernel.trace
        means = np.array(
            [float(sampling.corrected_eigenvalue(mu, trace, sample.n)) for mu in sample.eigenvalues]
        )
        rows, columns = np.triu_indices(len(means))
        errors = {
            "gram": (sample.gram - np.eye(len(means)))[:, rows, columns],
            "compressed": (sample.compressed - np.diag(means))[:, rows, columns],
            "action": sample.action - sample.row * means,
        }[self.statistic]
        return mean_equals("an entry's variance", errors**2, _variances(self.statistic), context.alpha)


@cache
def _derived(route: Callable[[Derivation], Expr]) -> tuple[Derivation, Expr]:
    derivation = Derivation()
    return derivation, route(derivation)


def _sharp_claim(
    statistic: str,
    title: str,
    *,
    text: str,
    latex: str,
    tail: Callable[[], Expr],
    route: Callable[[Derivation], Expr],
    slack: float,
    false_at: int,
) -> Claim[Sharp]:
    def prove(derivation: Derivation, sharp: Sharp) -> str:
        steps, derived = _derived(route)
        comparison = Derivation()
        match_sums(comparison, derived, sharp.tail)
        derivation.steps += [*steps.steps, *comparison.steps]
        return "by Bernstein with exact variances, for all K and n"

    return Claim(
        id=f"sampling.sharp.{statistic}",
        title=title,
        text=text,
        latex=latex,
        source=OURS,
        assumptions=SETTING if statistic == "gram" else (*SETTING, "ν_k is the eigenvalue of the kernel Θ²"),
        notes=(f"Measured, not proved: for relu-ntk at K = 4 and n = 1,024 the slack is at most {slack}.",),
        statement=Sharp(tail, slack),
        methods=[Proof(prove)],
        cross_checks=[_SlackAtMost(statistic), _Search(statistic), _SampledVariances(statistic)],
        twins={
            f"deviations {false_at} times smaller": Sharp(tail, slack, false_at),
        },
        expected=Verdict.PROVED,
    )


CLAIMS = (
    _sharp_claim(
        "gram",
        "A bound on G from exact variances",
        text="P(‖G − I‖_max ≥ ε) ≤ 4K exp(−nε²/(2 + 2√2ε/3)) + 6K exp(−nε²/(1 + 2ε/3)) "
        "+ 4K(K−1) exp(−nε²/(2 + 4ε/3)).",
        latex=GRAM_CHANCE + r" \le 4K e^{-n\varepsilon^2/(2 + 2\sqrt{2}\varepsilon/3)} "
        r"+ 6K e^{-n\varepsilon^2/(1 + 2\varepsilon/3)} + 4K(K-1) e^{-n\varepsilon^2/(2 + 4\varepsilon/3)}",
        tail=_gram_tail,
        route=sharp_bounds.sharp_gram,
        slack=1.4,
        false_at=2,
    ),
    _sharp_claim(
        "compressed",
        "A bound on H from exact variances",
        text="P(‖H − Λ^(n)‖_max ≥ ε) ≤ Σ 2 exp(−⌊n/2⌋s²/(2v + 2bs/3)) over the entries p ≤ q, with "
        "s = max(0, ε − 2κ/n); at s = 0 each term is 2. "
        "(v, b) is (ν₀ − λ₀², κ + |λ₀|) for the constant; ((ν₀ + ν_k)/2, √2κ) for the "
        "constant with frequency k; (ν₀ + ν_2k/2 − λ_k², 2κ + |λ_k|) on the diagonal; (ν₀/2, κ) for a cosine "
        "with its sine; and (ν₀/2 + (ν_(l−k) + ν_(l+k))/4, 2κ) for frequencies k < l.",
        latex=COMPRESSED_CHANCE + r" \le \sum_{p \le q} 2 \exp\left(-\frac{\lfloor n/2 \rfloor s^2}"
        r"{2 v_{pq} + 2 b_{pq} s/3}\right), \quad s = \max\left(0, \varepsilon - \frac{2\kappa}{n}\right)",
        tail=_compressed_tail,
        route=sharp_bounds.sharp_compressed,
        slack=2.3,
        false_at=4,
    ),
    _sharp_claim(
        "action",
        "A bound on AΦ from exact variances",
        text="P(‖AΦ − ΦΛ^(n)‖_max ≥ ε) ≤ n Σ 2 exp(−nε²/(2v + 2bε/3)) over the modes. (v, b) is "
        "(ν₀ − λ₀², κ + |λ₀|) for the constant, and "
        "(ν₀ − λ_k² + |ν_2k − λ_k²|, √2(κ + |λ_k|)) at frequency k.",
        latex=ACTION_CHANCE
        + r" \le n \sum_{q} 2 \exp\left(-\frac{n\varepsilon^2}{2 v_q + 2 b_q \varepsilon/3}\right)",
        tail=_action_tail,
        route=sharp_bounds.sharp_action,
        slack=2.0,
        false_at=3,
    ),
)
