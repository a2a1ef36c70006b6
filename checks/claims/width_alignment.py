"""Why a finite network's eigenspace at k = 2 follows the Fourier modes best."""

from collections.abc import Sequence

import numpy as np

from checks.execution.context import Context
from checks.experiments.finite_width import NETWORK, TOP, misalignments
from checks.methods.mean import mean_at_most
from checks.methods.untyped_proof import Proof
from checks.model.evidence import Evidence
from checks.model.figure import Plot, Series
from checks.model.sources import THESIS
from checks.model.untyped import UntypedClaim as Claim
from checks.model.verdict import Verdict
from theory.errors import Disproved
from theory.proofs.derivation import Derivation

WIDTH = 4096
DEGREES = list(range(TOP + 1))
MATCHING = "P̂_k projects on the eigenvectors that overlap frequency k most."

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
    errors = misalignments(context, WIDTH)[:, 0]
    differences = np.stack([errors[:, better] - errors[:, worse] for better, worse in orders], 1)
    labels = [f"k = {better} less k = {worse}" for better, worse in orders]
    series = [Series(f"m = {WIDTH:,}", DEGREES, (WIDTH * errors.mean(0)).tolist(), "points")]
    figures = [Plot("The dip at k = 2", "frequency k", "m·E‖P̂_k − P_k‖²_F", series, log_y=True)]
    return mean_at_most("m × error", WIDTH * differences, 0, context.alpha, labels=labels, figures=figures)


CLAIMS = (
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
