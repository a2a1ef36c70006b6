"""An order among quantities measured on the same seeds, by exact sign tests."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from checks.model.evidence import Evidence
from checks.model.figure import Figure
from checks.model.verdict import Verdict


def increasing(
    name: str, samples: Mapping[str, ArrayLike], alpha: float, *, figures: Sequence[Figure] = ()
) -> Evidence:
    """On most seeds, each labelled quantity is below the next. Infinity ("never") is allowed."""
    return each_below(name, samples, list(pairwise(samples)), alpha, figures=figures)


def each_below(
    name: str,
    samples: Mapping[str, ArrayLike],
    pairs: Sequence[tuple[str, str]],
    alpha: float,
    *,
    figures: Sequence[Figure] = (),
) -> Evidence:
    """On most seeds, the first of each pair is below the second. A tie counts against it.

    Consistent only if every pair is shown, and refuted if the opposite is shown for one.
    """
    rows = [_sign_test(samples, *pair, alpha / len(pairs)) for pair in pairs]
    worst = min(rows, key=lambda row: row["below"])
    details = {
        "quantity": name,
        "test": "exact sign test",
        "seeds": worst["seeds"],
        "level": alpha,
        "pairs": rows,
    }
    count = f"{worst['below']} of {worst['seeds']} seeds"
    summary = f"{name}: {worst['pair']} on {count}"
    if worst["share"][1] < 0.5:
        return Evidence(
            "ordering",
            Verdict.REFUTED,
            f"{name}: {worst['pair']} on only {count}",
            details,
            worst,
            figures=figures,
        )
    if worst["share"][0] <= 0.5:
        return Evidence(
            "ordering",
            Verdict.INCONCLUSIVE,
            f"{summary}; more seeds would settle it",
            details,
            figures=figures,
        )
    if len(pairs) > 1:
        summary = f"{name}: {len(pairs)} orders hold, the weakest on {count}"
    return Evidence("ordering", Verdict.CONSISTENT, summary, details, figures=figures)


def _sign_test(samples: Mapping[str, ArrayLike], first: str, second: str, alpha: float) -> dict[str, Any]:
    from checks.tails.binomial import lower_limit, upper_limit

    lower, upper = (np.asarray(samples[label], dtype=np.float64) for label in (first, second))
    if lower.ndim != 1 or lower.shape != upper.shape or np.isnan([lower, upper]).any():
        raise ValueError(f"{first} and {second} need one number each for every seed")
    below = int((lower < upper).sum())
    # Each side may spend all of alpha, since only one of them can refute.
    least, most = (limit(np.array([below]), len(lower), alpha)[0] for limit in (lower_limit, upper_limit))
    return {
        "pair": f"{first} < {second}",
        "below": below,
        "seeds": len(lower),
        "share": [float(least), float(most)],
        "medians": [float(np.median(lower)), float(np.median(upper))],
    }
