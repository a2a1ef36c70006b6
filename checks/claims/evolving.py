"""What a finite network gains or loses when its kernel moves. There is no theory here: experiments decide.

A statement is a list of orders between measured quantities, each to hold on most seeds.
"""

from collections.abc import Sequence

import numpy as np

from checks.execution.context import Context
from checks.execution.settings import Budget
from checks.experiments.evolution import STEP, STEPS, TOP, Runs, both_trainers, halving_times, relu_runs
from checks.methods.agreement import agree
from checks.methods.mean import mean_interval
from checks.methods.ordering import each_below
from checks.model.evidence import Evidence
from checks.model.figure import Figure, Heatmap, Plot, Series
from checks.model.sources import THESIS, cao
from checks.model.untyped import UntypedClaim as Claim
from checks.model.verdict import Verdict

Orders = Sequence[tuple[str, str]]

LEVEL = 0.01
WIDTHS = (128, 256, 512, 1024)
HORIZONS = tuple(625 * 2**doubling for doubling in range(8))

SETTINGS = (
    f"Gradient descent on half the mean squared error, step {STEP}, on 2,048 equally spaced points. "
    "These settings are inferred from the thesis's public configuration."
)
TARGET = "The target is 1 + .9 cos φ − .8 sin 2φ + .7 cos 3φ + .6 cos 4φ − .5 sin 5φ − .4 sin 6φ."


def final_runs(context: Context, target: str, width: int) -> Runs:
    return relu_runs(context, target, width, seeds=64 if target == "decaying" else 32)


def mean_series(label: str, x: Sequence[float], samples: np.ndarray, *, logarithm: bool = False) -> Series:
    """Means over seeds, geometric if ``logarithm``, with simultaneous intervals at the claims' level."""
    interval = mean_interval(np.log(samples) if logarithm else samples, LEVEL)
    ends = np.stack([interval.mean, interval.low, interval.high])
    mean, low, high = (np.exp(ends) if logarithm else ends).tolist()
    return Series(label, list(x), mean, "points", low, high)


def _crossover(orders: Orders, context: Context) -> Evidence:
    runs = [final_runs(context, "decaying", width) for width in WIDTHS]
    network, source, matched = (
        np.stack([getattr(run, name)[:, -1] for run in runs], 1) for name in ("network", "source", "matched")
    )
    ratios = {"source steps": network / source, "matched steps": network / matched}
    samples = {"1": np.ones(len(network))}
    for steps, ratio in ratios.items():
        samples |= {f"{steps}, m = {width}": column for width, column in zip(WIDTHS, ratio.T, strict=True)}
    errors = {"network": network, "frozen, source step": source, "frozen, matched step": matched}
    figures = [
        Plot(
            title,
            "width m",
            label,
            [mean_series(n, WIDTHS, v, logarithm=True) for n, v in values.items()],
            True,
            True,
        )
        for title, label, values in (
            (f"Error after {STEPS:,} steps", "mean squared error", errors),
            (f"Network against frozen kernel after {STEPS:,} steps", "ratio of errors", ratios),
        )
    ]
    return each_below("error ratio", samples, orders, context.alpha, figures=[*figures, *_maps(context)])


def _maps(context: Context) -> list[Figure]:
    runs = [relu_runs(context, "decaying", width, seeds=16, horizons=HORIZONS) for width in WIDTHS]
    return [
        Heatmap(
            f"Where the network beats its frozen kernel, at {steps} steps",
            "steps",
            "width m",
            "log₂(frozen error / network error), mean of 16 seeds",
            [f"{horizon:,}" for horizon in HORIZONS],
            [f"{width:,}" for width in WIDTHS],
            [np.log2(getattr(run, steps) / run.network)[:, 1:].mean(0).tolist() for run in runs],
        )
        for steps in ("source", "matched")
    ]


def _drift(orders: Orders, context: Context) -> Evidence:
    seeds, steps = context.pick(quick=(32, 250), full=(64, STEPS))
    drifts = [relu_runs(context, "decaying", m, seeds=seeds, horizons=(steps,)).drift[:, -1] for m in WIDTHS]
    series = [mean_series("measured", WIDTHS, np.stack(drifts, 1), logarithm=True)]
    figure = Plot(f"Drift after {steps:,} steps", "width m", "‖B_m(t) − B_m(0)‖_F", series, True, True)
    samples = {f"m = {width}": drift for width, drift in zip(WIDTHS, drifts, strict=True)}
    return each_below("drift", samples, orders, context.alpha, figures=[figure])


def _against_dense(orders: Orders, context: Context) -> Evidence:
    return agree("training by prefix sums", *both_trainers(context))


def _ordering(orders: Orders, context: Context) -> Evidence:
    times = sorted({round(2 ** (quarter / 4)) for quarter in range(45)})
    halved = halving_times(context, "equal", 128, seeds=context.pick(quick=32, full=128), times=times)
    seen = np.isfinite(median := np.median(halved, 0))
    series = [Series("median", np.flatnonzero(seen).tolist(), median[seen].tolist(), "points")]
    figure = Plot("Steps to halve the residual, m = 128", "frequency k", "steps", series, log_y=True)
    samples = {f"k = {k}": halved[:, k] for k in range(TOP + 1)}
    return each_below("halving time", samples, orders, context.alpha, figures=[figure])


CLAIMS = (
    Claim(
        id="evolving.crossover",
        title="A narrow network beats its frozen kernel, and a wide one loses",
        text=(
            "After 20,000 steps at the source's step sizes, the network has less error than its frozen "
            "kernel at m = 128 and 256, gains less at 512 than at 256, and loses at 1,024. With matched "
            "steps it still wins at 128 and loses at 1,024."
        ),
        latex=r"L_{\mathrm{net}} < L_{\mathrm{frozen}}\ (m \le 256), \quad "
        r"L_{\mathrm{net}} > L_{\mathrm{frozen}}\ (m = 1024)",
        source=THESIS,
        statement=[
            ("source steps, m = 128", "1"),
            ("source steps, m = 256", "1"),
            ("source steps, m = 256", "source steps, m = 512"),
            ("1", "source steps, m = 1024"),
            ("matched steps, m = 128", "1"),
            ("1", "matched steps, m = 1024"),
        ],
        methods=[_crossover],
        twins={
            "the frozen kernel wins at m = 128": [("1", "source steps, m = 128")],
            "with matched steps the network wins at m = 1,024": [("matched steps, m = 1024", "1")],
        },
        assumptions=[
            SETTINGS,
            TARGET,
            "Both start from the network's own output. The source's step for the frozen kernel is "
            f"0.05/λ_max, about 0.09; the matched one is {STEP}.",
        ],
        notes=["The verdict is for 20,000 steps only. The maps show the crossover moving with the horizon."],
        expected=Verdict.CONSISTENT,
        budget=Budget.FULL,
        level=LEVEL,
    ),
    Claim(
        id="evolving.drift",
        title="The kernel moves less in a wider network",
        text=(
            "Between m = 128 and 1,024, four times the width gives a smaller drift ‖B_m(t) − B_m(0)‖_F, "
            "after 250 steps (quick) or 20,000 (full)."
        ),
        latex=r"\|B_{4m}(t) - B_{4m}(0)\|_F < \|B_m(t) - B_m(0)\|_F",
        source=THESIS,
        statement=[("m = 512", "m = 128"), ("m = 1024", "m = 256")],
        methods=[_drift],
        cross_checks=[_against_dense],
        twins={"the drift grows with width": [("m = 128", "m = 1024")]},
        assumptions=[SETTINGS, TARGET, "The block holds the frequencies up to 24."],
        expected=Verdict.CONSISTENT,
        level=LEVEL,
    ),
    Claim(
        id="evolving.ordering",
        title="The order of learning survives a moving kernel",
        text=(
            "At m = 128, with equal amplitudes, the residual halves at frequency 1 before 2, at 2 before "
            "3, at 3 before 5, and at 4 before 6."
        ),
        latex=r"T_1 < T_2 < T_3 < T_5, \quad T_4 < T_6",
        source=cao("which leaves the question open"),
        statement=[(f"k = {low}", f"k = {high}") for low, high in ((1, 2), (2, 3), (3, 5), (4, 6))],
        methods=[_ordering],
        twins={"frequency 5 is learned before 3": [("k = 5", "k = 3")]},
        assumptions=[
            SETTINGS,
            "Only frequencies whose limiting eigenvalues differ by a factor 2 or more are compared. "
            "Times are read at four checkpoints to a doubling, up to 2,048 steps.",
        ],
        expected=Verdict.CONSISTENT,
        level=LEVEL,
    ),
)
