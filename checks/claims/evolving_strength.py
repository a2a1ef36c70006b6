"""At which frequencies a kernel grows as the network trains."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from checks.claims.evolving import LEVEL, SETTINGS, TARGET, Orders, final_runs, mean_series
from checks.execution.context import Context
from checks.execution.settings import Budget
from checks.experiments.evolution import STEP, STEPS, TOP, tanh_strengths
from checks.methods.ordering import each_below
from checks.model.evidence import Evidence
from checks.model.figure import Plot, Series
from checks.model.sources import THESIS
from checks.model.untyped import UntypedClaim as Claim
from checks.model.untyped import UntypedCorrection as Correction
from checks.model.verdict import Verdict

NARROW = (128, 256)  # where the source finds the network ahead
AMPLITUDES = ("decaying", "equal", "reversed")
STRENGTH = (
    "Strength at k is the mean of the block's diagonal over that frequency. The low gain is its mean rise "
    "at k = 0, 1, and the high gain that at k = 2–6. Relative gains divide each rise by its start."
)
PROPORTIONAL = "This holds for the absolute gain. The relative gain is about the same at every frequency."


def _gains(
    strengths: Mapping[str, np.ndarray], more: Mapping[str, np.ndarray], orders: Orders, context: Context
) -> Evidence:
    """``strengths`` maps each setting to [seeds, before and after, frequencies]."""
    samples = dict(more)
    absolute: list[Series] = []
    relative: list[Series] = []
    for setting, strength in strengths.items():
        rise = strength[:, -1] - strength[:, 0]
        samples[f"0 ({setting})"] = np.zeros(len(rise))
        for kind, gain, series in (("", rise, absolute), ("relative ", rise / strength[:, 0], relative)):
            samples[f"{kind}low gain ({setting})"] = gain[:, :2].mean(1)
            samples[f"{kind}high gain ({setting})"] = gain[:, 2:].mean(1)
            series.append(mean_series(setting, range(TOP + 1), gain))
    figures = [
        Plot(f"Gain in strength over {STEPS:,} steps", "frequency k", "absolute gain", absolute),
        Plot("The same, relative to the strength at the start", "frequency k", "relative gain", relative),
    ]
    evidence = each_below("strength", samples, orders, context.alpha, figures=figures)
    medians = {label: float(np.median(values)) for label, values in samples.items() if "gain" in label}
    first = next(iter(strengths))
    low, high = (
        f"{medians[f'{band} gain ({first})']:+.2g} ({medians[f'relative {band} gain ({first})']:+.0%})"
        for band in ("low", "high")
    )
    summary = (
        evidence.summary if evidence.verdict is Verdict.INCONCLUSIVE else f"gain {low} at k ≤ 1, {high} above"
    )
    return replace(evidence, summary=summary, details={**evidence.details, "medians": medians})


def _settings(*targets: str) -> dict[str, tuple[str, int]]:
    return {f"{target}, m = {width}": (target, width) for target in targets for width in NARROW}


def _each(settings: Iterable[str], *orders: tuple[str, str]) -> Orders:
    return [
        (f"{lower} ({setting})", f"{upper} ({setting})") for setting in settings for lower, upper in orders
    ]


def _relu_gains(targets: Sequence[str], orders: Orders, context: Context) -> Evidence:
    runs = {setting: final_runs(context, *case) for setting, case in _settings(*targets).items()}
    alignment = {}
    for setting, run in runs.items():
        before, after = run.misalignment.sum(-1).T
        alignment[f"misalignment after ({setting})"] = after
        alignment[f"0.9 × misalignment before ({setting})"] = 0.9 * before
    return _gains({setting: run.strength for setting, run in runs.items()}, alignment, orders, context)


def _tanh_gains(orders: Orders, context: Context) -> Evidence:
    return _gains(
        {"tanh": tanh_strengths(context, "decaying", 128, seeds=32, points=64)}, {}, orders, context
    )


LOW_GAIN = (("0", "low gain"), ("high gain", "low gain"))
HIGH_GAIN = ("low gain", "high gain")
NO_BETTER = ("0.9 × misalignment before", "misalignment after")

CLAIMS = (
    Claim(
        id="evolving.strength",
        title="Training adds strength at low frequencies, not alignment",
        text=(
            "At m = 128 and 256, for decaying, equal and reversed amplitudes, 20,000 steps raise the "
            "strength at k = 0, 1, by more than at k = 2–6, and do not lower Σ ‖P̂_k − P_k‖²_F over k ≤ 6 "
            "by a tenth."
        ),
        latex=r"\Delta s_{0,1} > \max(0, \Delta s_{2,\dots,6})",
        source=THESIS,
        statement=_each(_settings(*AMPLITUDES), *LOW_GAIN, NO_BETTER),
        methods=[partial(_relu_gains, AMPLITUDES)],
        twins={
            "reversed amplitudes move the gain to high frequencies": _each(_settings("reversed"), HIGH_GAIN)
        },
        assumptions=[SETTINGS, TARGET, STRENGTH],
        notes=[PROPORTIONAL],
        expected=Verdict.CONSISTENT,
        budget=Budget.FULL,
        level=LEVEL,
    ),
    Claim(
        id="evolving.parameterisation",
        title="The gain lands on k = 0, 1 even when the target has neither",
        text=(
            "With k = 0 and 1 removed from the target, at m = 128 and 256, 20,000 steps still raise the "
            "strength at k = 0, 1, by more than at k = 2–6."
        ),
        latex=r"\hat y_0 = \hat y_1 = 0: \quad \Delta s_{0,1} > \max(0, \Delta s_{2,\dots,6})",
        source=f"{THESIS}, which proposes the experiment and does not run it",
        statement=_each(_settings("no k = 0, 1"), *LOW_GAIN),
        methods=[partial(_relu_gains, ["no k = 0, 1"])],
        twins={"the absolute gain follows the target": _each(_settings("no k = 0, 1"), HIGH_GAIN)},
        assumptions=[SETTINGS, TARGET, STRENGTH],
        notes=[PROPORTIONAL],
        expected=Verdict.CONSISTENT,
        budget=Budget.FULL,
        level=LEVEL,
    ),
    Claim(
        id="evolving.smooth",
        title="A tanh network also gains most at low frequencies",
        text="With tanh at m = 128, 20,000 steps raise the strength at k = 0, 1, by more than at k = 2–6.",
        latex=r"\sigma = \tanh: \quad \Delta s_{0,1} > \max(0, \Delta s_{2,\dots,6})",
        source=f"{THESIS}, which leaves the case untested",
        statement=_each(["tanh"], *LOW_GAIN),
        methods=[_tanh_gains],
        twins={
            "the relative gain is larger at k = 0, 1": _each(
                ["tanh"], ("relative high gain", "relative low gain")
            )
        },
        correction=Correction(
            "With tanh at m = 128, 20,000 steps raise the strength at k = 2–6, by more than at k = 0, 1.",
            r"\sigma = \tanh: \quad \Delta s_{2,\dots,6} > \max(0, \Delta s_{0,1})",
            _each(["tanh"], ("0", "high gain"), HIGH_GAIN),
        ),
        notes=[
            "The source does not claim this, so it is an answer and no erratum. The correction was worded "
            "after the first run. The settings are inferred from the thesis's public configuration."
        ],
        assumptions=[
            f"Gradient descent at step {STEP} on 64 equally spaced points, since network and target are "
            "smooth.",
            TARGET,
            STRENGTH,
        ],
        expected=Verdict.REFUTED,
        budget=Budget.FULL,
        level=LEVEL,
    ),
)
