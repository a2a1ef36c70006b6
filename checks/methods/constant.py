"""A bound with an unknown constant C: the best value that the trials allow."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from checks.execution.context import Context
from checks.methods.tail import TailSearch
from checks.model.evidence import Evidence
from checks.model.verdict import Verdict
from checks.tails.binomial import ROUNDING, lower_limit, upper_limit
from checks.tails.curves import FIXED, TailCurve, curve_of
from checks.tails.evidence import support
from checks.tails.exceedances import Exceedances
from checks.tails.formulas import as_printed
from checks.tails.ranges import Case
from theory.errors import InputError
from theory.statements.kinds import Part, Tail

CONFIDENCE = 0.95
_LADDER = np.geomspace(1e-6, 1e6, 25)
_DRIFT = 1.5  # a right rate may still leave C moving by less, through terms of lower order
_FEWEST = 10  # exceedances, below which a threshold has no say in the estimate or its safe end

Demand = tuple[Case, np.ndarray]  # the names' values, and the probabilities that the bound must allow there


@dataclass(frozen=True)
class Fit:
    """Values past ``excluded`` are ruled out, and ``safe`` covers every probability within reach."""

    word: str
    excluded: float
    estimate: float
    safe: float

    def __str__(self) -> str:
        low, high = sorted((self.excluded, self.safe))
        return f"{self.word} C = {self.estimate:.3g} ({low:.3g} to {high:.3g})"


@dataclass(frozen=True)
class BestConstant:
    """Says that some C makes the bound hold. One with a number in place of C is tested as it stands."""

    tail: TailSearch

    def takes(self, part: Part) -> bool:
        return isinstance(part, Tail)

    def __call__(self, statement: Tail | TailCurve, context: Context) -> Evidence:
        bound = curve_of(statement)
        if bound.constant is not None or (isinstance(statement, Tail) and "C" not in statement.formula.names):
            return self.tail(bound, context)
        cases = self.tail.cases(context)
        fit = self._fit(bound, cases, context)
        if isinstance(fit, str):
            return Evidence("constant", Verdict.INCONCLUSIVE, fit)
        fitted = replace(bound, constant=fit.safe)
        probes = [self.tail.probe(fitted, case, context) for case in cases]
        found = support(self.tail.statistic, probes, context.alpha)
        if found.verdict is not Verdict.CONSISTENT:
            return found
        constant = {
            "best": fit.word,
            "estimate": fit.estimate,
            "interval": sorted((fit.excluded, fit.safe)),
            "confidence": CONFIDENCE,
        }
        meaning = (
            f"The interval has {100 * CONFIDENCE:g} % confidence. Its safe end, C = {fit.safe:.3g}, covers "
            f"every threshold that {_FEWEST} trials reached; rarer events may need more."
        )
        drift = self._drift(bound, cases, context)
        return replace(
            found,
            method="constant",
            verdict=Verdict.INCONCLUSIVE if drift else Verdict.CONSISTENT,
            summary=drift or str(fit),
            details={**found.details, "constant": constant},
            slack=None,
            remarks=[meaning, *found.remarks],
        )

    def twins(self, statement: Tail, context: Context) -> dict[str, Tail]:
        """The constant, moved past its best value by the least power of two that is clearly too much."""
        cases = self.tail.cases(context)
        fit = self._fit(curve_of(statement), cases, context)
        if isinstance(fit, str):
            return {}
        for power in range(1, 40):
            value = float(f"{fit.excluded * (0.5 if fit.word == 'smallest' else 2) ** power:.2g}")
            twin = _with_constant(statement, value)
            try:
                if any(self.tail.probe(curve_of(twin), case, context).clear for case in cases):
                    return {f"C = {value:g}": twin}
            except InputError:  # the formula has no value for such a C
                return self.tail.tightened(_with_constant(statement, fit.safe), context)
        return {}

    def _drift(self, bound: TailCurve, cases: Sequence[Case], context: Context) -> str | None:
        """On a finite range some C makes up for any wrong rate. That shows as a C which never settles."""
        name = self.tail.statistic.size
        sizes = sorted({case[name] for case in cases}) if name else []
        if len(sizes) < 3:
            return None
        middle = sizes[len(sizes) // 2]
        early = self._fit(bound, [case for case in cases if case[name] <= middle], context)
        late = self._fit(bound, [case for case in cases if case[name] == sizes[-1]], context)
        if not (isinstance(early, Fit) and isinstance(late, Fit)):
            return None
        growth = late.excluded / early.safe
        if (growth if late.word == "smallest" else 1 / growth) <= _DRIFT:
            return None
        return (
            f"C does not settle: {early.estimate:.3g} up to {name} = {middle}, {late.estimate:.3g} at "
            f"{name} = {sizes[-1]}; check the rate, or try larger {name}"
        )

    def _fit(self, bound: TailCurve, cases: Sequence[Case], context: Context) -> Fit | str:
        """The fit, or why there is none."""
        values = [self.tail.statistic.values(case) for case in cases]
        self.tail.statistic.experiment(cases[-1])
        _require_a_value(bound, values[0])
        seen = [self.tail.exceedances(case, context, bound.extra) for case in cases]

        def demands(probabilities: Callable[[Exceedances, float], np.ndarray], fewest: int) -> list[Demand]:
            # A band needs one limit for each threshold or for each order statistic, whichever are fewer.
            levels = [(1 - CONFIDENCE) / (2 * len(seen) * min(s.trials, len(s.counts))) for s in seen]
            wanted = [probabilities(s, p) * (s.counts >= fewest) for s, p in zip(seen, levels, strict=True)]
            return list(zip(values, wanted, strict=True))

        lower = demands(lambda s, level: lower_limit(s.counts, s.trials, level), 1)
        middle = demands(lambda s, _: s.counts / s.trials, _FEWEST)
        upper = demands(lambda s, level: upper_limit(s.counts, s.trials, level), _FEWEST)
        holds = [_holds(bound, constant, lower) for constant in _LADDER]
        if all(holds):
            return "the trials say nothing about C: every value from 1e-6 to 1e6 fits"
        if not any(holds):
            return "no C from 1e-6 to 1e6 fits; give C a value to get a counterexample"
        if holds not in (sorted(holds), sorted(holds, reverse=True)):
            return "the bound does not move one way with C; give C a value"
        word, ladder = ("smallest", _LADDER) if holds[-1] else ("largest", _LADDER[::-1])
        excluded, estimate, safe = (_edge(bound, ladder, d) for d in (lower, lower + middle, lower + upper))
        if excluded is None or estimate is None or safe is None:
            side = "at least" if word == "smallest" else "at most"
            return f"C is {side} {excluded:.3g}, but none covers small eps: add a factor, or narrow eps"
        return Fit(word, excluded, estimate, safe)


def _with_constant(statement: Tail, value: float) -> Tail:
    return replace(statement, formula=FIXED(statement.formula, as_printed(value)))


def _require_a_value(bound: TailCurve, values: Case) -> None:
    """A formula may be undefined for some C, as log(C/delta) is, but not for all."""
    if not any(_holds(bound, constant, [(values, np.zeros(1))]) for constant in _LADDER):
        replace(bound, constant=1.0).allowed(values)


def _holds(bound: TailCurve, constant: float, demands: Sequence[Demand]) -> bool:
    fixed = replace(bound, constant=float(constant))
    try:
        return all((fixed.allowed(values) + ROUNDING >= wanted).all() for values, wanted in demands)
    except InputError:
        return False


def _edge(bound: TailCurve, ladder: np.ndarray, demands: Sequence[Demand]) -> float | None:
    """The first C along the ladder that meets the demands, to four digits."""
    edge, last = float(ladder[0]), float(ladder[-1])
    for demand in reversed(demands):
        if _holds(bound, edge, [demand]):
            continue
        failing, edge = edge, last
        if not _holds(bound, edge, [demand]):
            return None
        while abs(np.log(edge / failing)) > 1e-4:
            between = float(np.sqrt(failing * edge))
            failing, edge = (failing, between) if _holds(bound, between, [demand]) else (between, edge)
    return edge
