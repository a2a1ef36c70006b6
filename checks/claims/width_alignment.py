"""How closely a finite network's eigenspaces follow the Fourier modes, and why k = 2 does best."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product
from typing import TYPE_CHECKING

import numpy as np

from checks.claims.width import NETWORK, TOP
from checks.execution.context import Context
from checks.methods.margin import relative_excess
from checks.methods.mean import mean_at_most, mean_interval
from checks.methods.ordering import each_below, increasing
from checks.methods.untyped_proof import Proof
from checks.model.evidence import Evidence
from checks.model.figure import Plot, Series
from checks.model.sources import THESIS
from checks.model.untyped import UntypedClaim as Claim
from checks.model.verdict import Verdict
from theory.errors import Disproved
from theory.proofs.derivation import Derivation

if TYPE_CHECKING:
    from torch import Tensor

    from numerics.runtime.streams import Stream

BLOCK_DEGREE = 24
WIDTHS = (64, 512, 4096)
MARGIN = 0.1  # about the first-order formula, at the largest width
DEGREES = list(range(TOP + 1))
MATCHING = "P̂_k projects on the eigenvectors that overlap frequency k most."


def _misalignments(stream: "Stream", trials: int, *, width: int) -> "Tensor":
    import torch

    from numerics.circle.alignment import misalignments
    from numerics.circle.blocks import frozen_blocks

    blocks = frozen_blocks(stream, trials, width=width, max_degree=BLOCK_DEGREE)
    return torch.stack(misalignments(blocks, TOP), 1)


def _measured(context: Context, width: int) -> np.ndarray:
    """[trials, projection error and principal angle, frequencies]."""
    trials = context.pick(quick=1000, full=8000)
    shared = context.shared("width.alignment")
    return shared.sample(f"m = {width}", _misalignments, trials=trials, batch=20, width=width)


@dataclass(frozen=True)
class Alignment:
    """``widths`` and ``bands`` of frequencies run from the best aligned to the worst."""

    widths: Sequence[int] = WIDTHS[::-1]
    bands: Sequence[Sequence[int]] = ((0, 1, 2), (3, 4), (5, 6))
    factor: float = 1  # on the first-order formula


def _shrinking(statement: Alignment, context: Context) -> Evidence:
    measured = {m: _measured(context, m) for m in statement.widths}
    samples: dict[str, np.ndarray] = {}
    pairs: list[tuple[str, str]] = []
    for (row, name), k in product(enumerate(("error", "angle")), DEGREES):
        chain = {f"{name} at k = {k}, m = {m}": values[:, row, k] for m, values in measured.items()}
        samples |= chain
        pairs += pairwise(chain)
    return each_below("misalignment", samples, pairs, context.alpha)


def _bands(statement: Alignment, context: Context) -> Evidence:
    errors = _measured(context, WIDTHS[-1])[:, 0]
    samples = {f"k = {', '.join(map(str, band))}": errors[:, list(band)].mean(1) for band in statement.bands}
    return increasing("projection error", samples, context.alpha)


def _first_order(statement: Alignment, context: Context) -> Evidence:
    from theory.learning.width import first_order_misalignment

    formula = statement.factor * np.array([float(first_order_misalignment(k, BLOCK_DEGREE)) for k in DEGREES])
    scaled = {width: width * _measured(context, width)[:, 0] for width in WIDTHS}
    series = [Series("first-order formula", DEGREES, formula.tolist())]
    for width, errors in scaled.items():
        interval = mean_interval(errors, 0.05)
        mean, low, high = (each.tolist() for each in (interval.mean, interval.low, interval.high))
        series.append(Series(f"m = {width:,}", DEGREES, mean, "points", low, high))
    figure = Plot("Misalignment by frequency", "frequency k", "m·E‖P̂_k − P_k‖²_F", series, log_y=True)
    labels = [f"k = {k}, {side}" for side in ("above", "below") for k in DEGREES]
    excess = relative_excess(scaled[WIDTHS[-1]], formula)
    evidence = mean_at_most("relative excess", excess, MARGIN, context.alpha, labels=labels, figures=[figure])
    if not evidence.verdict.passes:
        return evidence
    means = scaled[WIDTHS[-1]].mean(0) / formula
    return replace(
        evidence, summary=f"{means.min():.2f} to {means.max():.2f} of the formula at m = {WIDTHS[-1]:,}"
    )


Orders = Sequence[tuple[int, int]]  # (better, worse)


def _derive_orders(derivation: Derivation, orders: Orders) -> str:
    from theory.learning.width import enclose_misalignment

    bounds = {k: enclose_misalignment(k, derivation) for k in sorted({k for pair in orders for k in pair})}
    for better, worse in orders:
        if bounds[better][0] > bounds[worse][1]:
            witness = {f"A({better}) is at least": float(bounds[better][0])}
            witness[f"A({worse}) is at most"] = float(bounds[worse][1])
            raise Disproved(f"k = {better} aligns worse than k = {worse}", witness)
        derivation.positive(f"A({worse}) − A({better}) is at least", bounds[worse][0] - bounds[better][1])
    best, other = orders[0]
    return f"A({best}) ≤ {float(bounds[best][1])}, A({other}) ≥ {float(bounds[other][0])}"


def _sampled_orders(orders: Orders, context: Context) -> Evidence:
    errors = _measured(context, WIDTHS[-1])[:, 0]
    differences = np.stack([errors[:, better] - errors[:, worse] for better, worse in orders], 1)
    labels = [f"k = {better} less k = {worse}" for better, worse in orders]
    series = [Series(f"m = {WIDTHS[-1]:,}", DEGREES, (WIDTHS[-1] * errors.mean(0)).tolist(), "points")]
    figures = [Plot("The dip at k = 2", "frequency k", "m·E‖P̂_k − P_k‖²_F", series, log_y=True)]
    return mean_at_most(
        "m × error", WIDTHS[-1] * differences, 0, context.alpha, labels=labels, figures=figures
    )


CLAIMS = (
    Claim(
        id="width.alignment",
        title="Eigenspaces align with the Fourier modes as the width grows",
        text=(
            "At each frequency up to 6, projection errors and principal angles shrink from m = 64 to 512 "
            "to 4,096. There the mean error is within 10 % of our first-order formula, and higher "
            "frequencies are worse on the whole: k = 0–2, then 3–4, then 5–6."
        ),
        latex=r"m\,\mathbb{E}\|\hat P_k - P_k\|_F^2 \to "
        r"2 \sum_{p = \pm k} \sum_{q \ne \pm k} \frac{M_2(p,q)}{(\lambda_p - \lambda_q)^2}",
        source=THESIS,
        statement=Alignment(),
        methods=[_first_order, _shrinking, _bands],
        twins={
            "each frequency is worse than the one before": Alignment(bands=[[k] for k in DEGREES]),
            "the formula without its factor 2": Alignment(factor=0.5),
            "narrow networks align better": Alignment(widths=WIDTHS),
        },
        assumptions=[NETWORK, MATCHING, "Block and formula both hold the frequencies up to 24."],
        notes=["The source reports the trends. The formula is ours."],
        expected=Verdict.CONSISTENT,
    ),
    Claim(
        id="width.exception",
        title="Frequency 2 aligns better than 0 and 1",
        text=(
            "To first order in 1/m, with all frequencies retained, the mean projection error at k = 2 is "
            "below those at k = 0 and k = 1, and that at k = 4 is below that at k = 3."
        ),
        latex=r"A_2 < \min(A_0, A_1), \quad A_4 < A_3, \quad "
        r"A_k = \lim_m m\,\mathbb{E}\|\hat P_k - P_k\|_F^2",
        source=THESIS,
        statement=[(2, 0), (2, 1), (4, 3)],
        methods=[Proof(_derive_orders, Verdict.CERTIFIED)],
        cross_checks=[_sampled_orders],
        twins={"a larger eigenvalue always aligns better": [(1, 2)], "k = 3 is an exception too": [(3, 1)]},
        assumptions=[NETWORK, MATCHING],
        notes=[
            "The source observes the exception at k = 2; the derivation, and the order of k = 3 and 4, are "
            "ours. The gate of a half circle couples k = 0 and k = 1 strongly, across a gap of only 0.2, and "
            "has no component at k = 2.",
            "The sums are certified. That they are the limits rests on the perturbation lemma, whose "
            "hypothesis of finite fourth moments is not checked by machine.",
        ],
        expected=Verdict.CERTIFIED,
    ),
)
