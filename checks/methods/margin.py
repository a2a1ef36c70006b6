"""A limit, tested through a margin fixed beforehand: no finite size has its exact value."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from checks.methods.mean import mean_interval
from checks.model.evidence import Evidence
from checks.model.figure import Figure
from checks.model.verdict import Verdict


def mean_within(
    name: str,
    samples: ArrayLike,
    stated: float,
    alpha: float,
    *,
    margin: float,
    figures: Sequence[Figure] = (),
) -> Evidence:
    """|E[samples] − stated| ≤ margin, for one number to a trial."""
    interval = mean_interval(samples, alpha)
    mean, radius = float(interval.mean), float(interval.high - interval.mean)
    found = {"stated": stated, "measured": mean, "interval": [mean - radius, mean + radius]}
    details = {"quantity": name, "trials": np.size(samples), "level": alpha, "margin": margin}
    summary = f"{name}: {mean:.2f} ± {radius:.2f}"
    evidence = Evidence(
        "margin",
        Verdict.CONSISTENT,
        f"{summary}, stated {stated:.2g}",
        details | found | {"detectable": margin + radius},
        figures=figures,
    )
    if abs(mean - stated) > margin + radius:
        summary += f", not {stated:.2g}"
        return replace(evidence, verdict=Verdict.REFUTED, summary=summary, counterexample=found)
    return evidence


def relative_excess(measured: np.ndarray, stated: np.ndarray) -> np.ndarray:
    """Both signs, so that an upper bound on the mean is a margin on either side."""
    excess = (measured / stated - 1).reshape(len(measured), -1)
    return np.concatenate([excess, -excess], axis=1)
