"""How many samples a spectral cut needs."""

import math
from collections.abc import Sequence

import numpy as np

from checks.execution.context import Context
from checks.experiments.shared import dashes, in_torch, points
from checks.methods.quantities import Exhibit, Reading, Unmeasurable, sampled, spectrum_of
from checks.model.figure import Plot
from numerics import samplers

RECOVERED = 0.5  # the sine of the largest principal angle
TRIALS = 100
MOST_UNFINISHED = 0.1

CUTS = (3, 4, 5, 6, 7, 8)
SIZES = tuple(round(2 ** (half / 2)) for half in range(9, 23))  # 23 to 2,048

SPLITS = (0.4, 0.2, 0.1, 0.05)
SPLIT_SIZES = tuple(round(2 ** (half / 2)) for half in range(4, 33))  # 4 to 65,536


def _cut_errors(context: Context, case: str, sizes: Sequence[int], ranks: Sequence[int]) -> np.ndarray:
    options = {"kernel": in_torch("relu-ntk"), "sizes": sizes, "ranks": ranks}
    return context.sample(case, samplers.eigenspaces.cut_errors, trials=TRIALS, batch=5, **options)


def _needs(context: Context, cuts: str) -> tuple[np.ndarray, np.ndarray]:
    """The gaps, and for each trial and gap the size from which on the cut stays recovered."""
    if {"along the spectrum": True, "at fixed λ": False}[cuts]:
        sizes, gaps = SIZES, -np.diff(spectrum_of("relu-ntk", 1, CUTS[-1] + 1))[list(CUTS)]
        errors = _cut_errors(context, "cuts", sizes, [2 * k + 1 for k in CUTS])
    else:
        sizes, gaps, sampler = SPLIT_SIZES, np.array(SPLITS), samplers.eigenspaces.split_errors
        errors = context.sample("splits", sampler, trials=4 * TRIALS, batch=10, sizes=sizes, gaps=SPLITS)
    steps = np.arange(1, len(sizes) + 1)[:, None]
    needed = np.array([*sizes, sizes[-1] * math.sqrt(2)])[((errors > RECOVERED) * steps).max(axis=1)]
    if (needed > sizes[-1]).mean(axis=0).max() > MOST_UNFINISHED:
        raise Unmeasurable(f"a cut often needs over {sizes[-1]:,} samples")
    return gaps, needed


def _growth(reading: Reading) -> Exhibit:
    [(cuts,)], power = reading.calls(gap_power), reading.value(reading.part.formula)
    gaps, needed = _needs(reading.context, cuts)
    x, typical = np.sort(gaps), np.exp(np.log(needed).mean(axis=0))[np.argsort(gaps)]
    series = [
        points("measured (geometric mean)", x, typical),
        dashes(f"gap^−{power:.2g}", x, typical[-1] * (x[-1] / x) ** power),
    ]
    return Exhibit([Plot(f"Samples needed {cuts}", "gap", "samples", series, log_x=True, log_y=True)])


@sampled("power of 1/gap #1", r"\text{power of 1/gap }#1", exhibit=_growth)
def gap_power(context: Context, cuts: str) -> np.ndarray:
    """Each trial's slope of the samples needed against 1/gap."""
    gaps, needed = _needs(context, cuts)
    return np.polyfit(-np.log(gaps), np.log(needed).T, 1)[0]


@sampled("error of the cut at rank #1", r"\text{error of the cut at rank }#1")
def cut_error(context: Context, rank: int, n: int) -> np.ndarray:
    return _cut_errors(context, "cluster", (n,), (4, 5))[:, 0, (4, 5).index(rank)]
