"""Two deterministic computations, compared within an error bound."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from checks.model.evidence import Evidence
from checks.model.figure import Figure
from checks.model.verdict import Verdict


def agree(
    name: str,
    computed: ArrayLike,
    stated: ArrayLike,
    bound: ArrayLike,
    *,
    labels: Sequence[str] | None = None,
    figures: Sequence[Figure] = (),
) -> Evidence:
    """|computed − stated| ≤ bound, entry by entry. Derive ``bound`` from rounding or discretisation."""
    arrays = np.broadcast_arrays(*(np.asarray(each, dtype=np.float64) for each in (computed, stated, bound)))
    found, target, allowed = (each.ravel() for each in arrays)
    if not np.isfinite([found, target, allowed]).all():
        raise ValueError(f"{name} is not finite")
    gap = np.abs(found - target)
    worst = int(np.argmax(gap - allowed))
    details = {"quantity": name, "entries": gap.size, "difference": gap.max(), "detectable": allowed.max()}
    if gap[worst] <= allowed[worst]:
        summary = f"{name} agrees to {gap.max():.1e}"
        return Evidence("agreement", Verdict.CONSISTENT, summary, details, figures=figures)
    entry = labels[worst] if labels else worst
    witness = {"entry": entry, "measured": found[worst], "stated": target[worst], "bound": allowed[worst]}
    summary = f"{name}{f' at {entry}' if labels else ''}: {found[worst]:.6g}, not {target[worst]:.6g}"
    return Evidence("agreement", Verdict.REFUTED, summary, details, witness, figures=figures)
