"""Test a tail bound: search for a violation, then confirm one candidate on fresh random numbers."""

import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from weakref import WeakKeyDictionary

from checks.execution.batches import BatchRunner
from checks.execution.context import Context
from checks.model.evidence import Evidence
from checks.model.verdict import Verdict
from checks.tails.binomial import lower_limit, p_value, upper_limit
from checks.tails.curves import TIGHTENED, TailCurve, curve_of
from checks.tails.evidence import support, tails_figure
from checks.tails.exceedances import Exceedances, count_exceedances, usual_trials
from checks.tails.ranges import Case, Range, describe, grid
from checks.tails.search import Axes, Probe, candidate, landmarks, search
from checks.tails.statistics import Statistic
from theory.errors import InputError
from theory.statements.kinds import Part, Tail

MAX_TRIALS = 10**9


@dataclass(frozen=True)
class TailSearch:
    """The method for a ``Tail`` of this statistic.

    ``ranges`` replace the statistic's own. ``trials`` are for each case; by default each gets equal work.
    ``replay`` gives the command line, less its settings, that tests one case at one eps.
    """

    statistic: Statistic
    ranges: Mapping[str, Range] = field(default_factory=dict)
    trials: int | None = None
    replay: Callable[[Case, float], list[str]] | None = None
    # A run remembers only our own samplers' results, and a twin should not sample a user's statistic again.
    _counted: WeakKeyDictionary[BatchRunner, dict[Any, Exceedances]] = field(
        default_factory=WeakKeyDictionary, init=False, repr=False, compare=False
    )

    def __post_init__(self) -> None:
        if self.trials is not None and not 1 <= self.trials <= MAX_TRIALS:
            raise InputError(f"trials must lie between 1 and {MAX_TRIALS:,}, not {self.trials}")
        if unknown := [name for name in self.ranges if name not in self.statistic.ranges]:
            known = " and ".join(self.statistic.ranges)
            raise InputError(f"{self.statistic.name} has no parameter {unknown[0]}: it has {known}")

    def takes(self, part: Part) -> bool:
        return isinstance(part, Tail)

    def __call__(self, statement: Tail | TailCurve, context: Context) -> Evidence:
        bound = curve_of(statement)
        if self.is_vacuous(bound, context):
            summary = "vacuous: never below 1 on this range; tighten it or try larger sizes"
            return Evidence("tail", Verdict.INCONCLUSIVE, summary, {"range": self.axes(context)})
        probes = search(
            self.axes(context),
            lambda case: self.probe(bound, case, context),
            most=_most_cases(context),
            seed=context.settings.seed,
        )
        suspect = candidate(probes)
        if suspect is None:
            return support(self.statistic, probes, context.alpha)
        refutation = self._confirm(bound, suspect, context)
        return refutation or support(self.statistic, probes, context.alpha, acquitted=suspect)

    def axes(self, context: Context) -> Axes:
        ranges = {**self.statistic.ranges, **self.ranges}
        return {name: grid(name, values, context.pick(quick=5, full=9)) for name, values in ranges.items()}

    def cases(self, context: Context) -> list[Case]:
        """Those that are looked at whatever the search does."""
        return landmarks(self.axes(context), _most_cases(context))

    def is_vacuous(self, bound: TailCurve, context: Context) -> bool:
        """Samples nothing, and refuses a bound or a case that makes no sense before any work is done."""
        cases = self.cases(context)
        curves = [bound.allowed(self.statistic.values(case)) for case in cases]
        self.statistic.experiment(cases[-1])
        return all(curve.min() >= 1 for curve in curves)

    def probe(self, bound: TailCurve, case: Case, context: Context) -> Probe:
        allowed = bound.allowed(self.statistic.values(case))
        return Probe(case, self.exceedances(case, context, bound.extra), allowed, context.alpha)

    def exceedances(self, case: Case, context: Context, extra: tuple[float, ...] = ()) -> Exceedances:
        """The search's trials at one case."""
        counted = self._counted.setdefault(context.runner, {})
        key = (*case.values(), extra, context.settings)
        if key not in counted:
            trials = self.trials or usual_trials(self.statistic.experiment(case)) * context.pick(
                quick=1, full=8
            )
            counted[key] = count_exceedances(
                self.statistic, case, context, trials=trials, purpose="search", extra=extra
            )
        return counted[key]

    def tightened(self, statement: Tail, context: Context) -> dict[str, Tail]:
        """A twin for any bound: the same, tightened by the least power of two that makes it clearly false."""
        bound = curve_of(statement)
        if not self.is_vacuous(bound, context):
            for power in range(1, 68):  # enough to carry the largest threshold past the smallest
                twin = replace(statement, formula=TIGHTENED(statement.formula, 2**power))
                if any(self.probe(curve_of(twin), case, context).clear for case in self.cases(context)):
                    return {f"the bound tightened {2**power:,}-fold": twin}
        return {}

    def _confirm(self, bound: TailCurve, suspect: Probe, context: Context) -> Evidence | None:
        """The only test. Its case and threshold were fixed before its random numbers were drawn."""
        trials = suspect.fresh_trials
        fresh = count_exceedances(
            self.statistic, suspect.case, context, trials=trials, purpose="confirmation", extra=bound.extra
        )
        eps, allowed = float(fresh.thresholds[suspect.worst]), float(suspect.allowed[suspect.worst])
        allowed = bound.allowed_in_balls(self.statistic.values(suspect.case), eps, allowed)
        counts = fresh.counts[[suspect.worst]]
        count = int(counts[0])
        chance = p_value(count, trials, allowed)
        if chance > context.alpha:
            return None
        witness: dict[str, Any] = {**suspect.case, "eps": eps}
        summary = f"at {describe(witness)} the probability is {count / trials:.3g}, above {allowed:.3g}"
        witness |= {
            "bound" if bound.form == "tail" else "delta": allowed,
            "exceedances": count,
            "trials": trials,
        }
        if self.replay is not None:
            witness["replay"] = shlex.join([*self.replay(suspect.case, eps), *context.settings.arguments()])
        interval = [float(limit(counts, trials, context.alpha)[0]) for limit in (lower_limit, upper_limit)]
        details = {
            "range": self.axes(context),
            "level": context.alpha,
            "p_value": chance,
            "interval": interval,
        }
        return Evidence(
            "tail",
            Verdict.REFUTED,
            summary,
            details,
            counterexample=witness,
            figures=[tails_figure(self.statistic, [replace(suspect, seen=fresh)])],
        )


def _most_cases(context: Context) -> int:
    return context.pick(quick=48, full=128)
