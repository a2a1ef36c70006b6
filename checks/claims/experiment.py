"""The experiments of Cao et al., with their protocol in ``checks.experiments.projection_curves``."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from checks.execution.context import Context
from checks.execution.settings import Budget
from checks.experiments.projection_curves import (
    NONUNIFORM,
    SOURCE_SIZE,
    Curves,
    follow,
    limit_learner,
    network_learner,
)
from checks.methods.mean import mean_equals, mean_interval
from checks.methods.ordering import each_below
from checks.model.evidence import Evidence
from checks.model.sources import cao
from checks.model.untyped import UntypedClaim as Claim
from checks.model.untyped import UntypedCorrection as Correction
from checks.model.verdict import Verdict

Order = tuple[int, ...]

_EQUAL, _RISING = "amplitudes 1, 1, 1", "amplitudes 1, 3, 5"
_LEVEL = 0.01
_SOURCE = cao("Section 5 and Appendix F")
_SETTING = (
    "The source states neither η nor θ. We take θ = 1 and its η = 1/(2m), which is a kernel step of 1.",
    "Verdicts come from 30 paired seeds of the infinite-width kernel (20,000 steps; n = 300, or 1,000 at the "
    "full budget) and of smaller networks (m = 512, n = 300 and 2,000 steps at the full budget).",
)
_ONE_SEED = (
    "At the full budget one seed at the source's size (m = 4,096, n = 1,000) is shown, and decides nothing."
)


def _in_order(
    name: str, order: Order, runs: Sequence[tuple[Curves, np.ndarray]], context: Context
) -> Evidence:
    """Each run has a value for every seed and degree, which is to rise along ``order``."""
    samples: dict[str, np.ndarray] = {}
    pairs = []
    for curves, values in runs:
        labels = {k: f"degree {k} ({curves.title})" for k in curves.degrees}
        samples |= dict(zip(labels.values(), values.T, strict=True))
        pairs += list(pairwise(labels[k] for k in order))
    return each_below(name, samples, pairs, context.alpha)


def _halving(
    order: Order, runs: Sequence[Curves], context: Context, shown: Sequence[Curves] = ()
) -> Evidence:
    evidence = _in_order(
        "halving time", order, [(curves, curves.halving_times()) for curves in runs], context
    )
    medians = {
        curves.title: [
            float(time) if np.isfinite(time) else None for time in np.median(curves.halving_times(), 0)
        ]
        for curves in (*runs, *shown)
    }
    return replace(
        evidence,
        details={**evidence.details, "median halving times": medians},
        figures=[curves.plot() for curves in (*shown, *runs)],
    )


def _uniform_order(order: Order, context: Context) -> Evidence:
    targets = (_EQUAL, _RISING)
    learners = (limit_learner(context), network_learner(context))
    runs = [follow(context, learner, target) for learner in learners for target in targets]
    shown = [follow(context, SOURCE_SIZE, target) for target in context.pick(quick=(), full=targets)]
    return _halving(order, runs, context, shown)


def _nonuniform_order(order: Order, context: Context) -> Evidence:
    learners = [limit_learner(context), *context.pick(quick=[], full=[network_learner(context)])]
    runs = [follow(context, learner, _EQUAL, inputs) for learner in learners for inputs in NONUNIFORM]
    return _halving(order, runs, context)


ORDERING = Claim(
    id="experiment.ordering",
    title="Lower degrees are learned first, even against larger amplitudes",
    text="For the target a₁P₁ + a₂P₂ + a₄P₄ in R¹⁰, with amplitudes 1, 1, 1 and 1, 3, 5, the training "
    "residual's projection halves at degree 1 before degree 2, and at degree 2 before degree 4.",
    latex=r"T_{1/2}(P_1)<T_{1/2}(P_2)<T_{1/2}(P_4)",
    source=_SOURCE,
    statement=(1, 2, 4),
    methods=[_uniform_order],
    twins={"the largest amplitude first": (4, 2, 1), "degree 4 before degree 2": (1, 4, 2)},
    assumptions=[*_SETTING, "At the quick budget the networks have m = 256, n = 200 and 300 steps."],
    notes=[_ONE_SEED],
    expected=Verdict.CONSISTENT,
    level=_LEVEL,
)

NONUNIFORM_ORDER = Claim(
    id="experiment.nonuniform",
    title="The order of learning survives non-uniform inputs",
    text="With amplitudes 1, 1, 1, degree 1 still halves before 2, and 2 before 4, when the inputs come from "
    "two hemispheres of mass 1/4 and 3/4, from a non-isotropic Gaussian, or from a mixture of three.",
    latex=ORDERING.latex,
    source=_SOURCE,
    statement=(1, 2, 4),
    methods=[_nonuniform_order],
    twins={"degree 2 before degree 1": (2, 1, 4), "degree 4 before degree 2": (1, 4, 2)},
    assumptions=[*_SETTING, "The quick budget tests the kernel alone."],
    expected=Verdict.CONSISTENT,
    level=_LEVEL,
)


def _with_final_shares(evidence: Evidence, runs: Sequence[Curves]) -> Evidence:
    """Add the curves, and the mean shares left at the end with joint 95 % intervals."""
    table = {}
    for curves in runs:
        for kind, shares in (("training", curves.training[:, -1]), ("population", curves.population[:, -1])):
            row = {"degrees": list(curves.degrees), "mean": shares.mean(0).tolist()}
            if len(shares) > 1:
                interval = mean_interval(shares, 0.05)
                row |= {"low": interval.low.tolist(), "high": interval.high.tolist()}
            table[f"{curves.title}; {kind}"] = row
    figures = [curves.plot(population=True) for curves in runs]
    return replace(evidence, details={**evidence.details, "shares left": table}, figures=figures)


@dataclass(frozen=True)
class PopulationOrder:
    """It holds under the infinite-width kernel and, if ``in_networks``, in the smaller networks too."""

    degrees: Order
    in_networks: bool = False


def _population_order(stated: PopulationOrder, context: Context) -> Evidence:
    learners = [limit_learner(context), *([network_learner(context)] if stated.in_networks else [])]
    runs = [follow(context, learner, target) for learner in learners for target in ("cosines", "even powers")]
    left = [(curves, np.abs(curves.population[:, -1])) for curves in runs]
    return _with_final_shares(_in_order("share left", stated.degrees, left, context), runs)


_SHARES_RISE = r"\rho_2<\rho_4<\rho_6,\qquad\rho_k=\bigl|\mathbb E[r_TP_k]\,/\,\mathbb E[r_0P_k]\bigr|"

OTHER_TARGETS = Claim(
    id="experiment.targets",
    title="The order holds for cosine and even-polynomial targets, at moderate width too",
    text="For cos 4s + cos 6s and 10(s² + s⁴ + s¹⁰), s = ⟨ζ,x⟩, training leaves a smaller share of the "
    "population projection at degree 2 than at 4, and at 4 than at 6, both under the infinite-width kernel "
    "and in networks of width 512.",
    latex=_SHARES_RISE,
    source=f"Our extension of {_SOURCE}",
    statement=PopulationOrder((2, 4, 6), in_networks=True),
    methods=[_population_order],
    correction=Correction(
        "The order holds for both targets under the infinite-width kernel, at n = 1,000 after 20,000 steps.",
        _SHARES_RISE,
        PopulationOrder((2, 4, 6)),
    ),
    twins={
        "degree 4 before degree 2": PopulationOrder((4, 2, 6)),
        "degree 6 before degree 4": PopulationOrder((2, 6, 4)),
    },
    assumptions=_SETTING,
    notes=[
        "At m = 512, n = 300 and 2,000 steps, degree 2 still comes first, but degree 6 overtakes degree 4. "
        "That is no erratum: the source trains at m = 4,096 and n = 1,000, a size not run for these targets.",
        "Sampling noise swamps the training projections at degree 6. They are shown beside the population "
        "ones, which are exact.",
    ],
    expected=Verdict.REFUTED,
    budget=Budget.FULL,
    level=_LEVEL,
)


@dataclass(frozen=True)
class Generalisation:
    learned: tuple[int, ...]
    memorised: tuple[int, ...]


def _generalises(stated: Generalisation, context: Context) -> Evidence:
    learners = [limit_learner(context), *context.pick(quick=[], full=[network_learner(context)])]
    runs = [follow(context, learner, _EQUAL) for learner in learners]
    samples, pairs = {"1/2": np.full(learners[0].seeds, 0.5)}, []
    for learner, curves in zip(learners, runs, strict=True):
        for column, k in enumerate(curves.degrees):
            fresh, seen = (f"degree {k} on {kind} points ({learner.name})" for kind in ("fresh", "training"))
            samples[fresh], samples[seen] = np.abs([curves.population, curves.training])[:, :, -1, column]
            if k in stated.learned:
                pairs += [(fresh, "1/2")]
            if k in stated.memorised:
                pairs += [(seen, "1/2"), ("1/2", fresh)]
    shown = [follow(context, size, _EQUAL) for size in context.pick(quick=(), full=(SOURCE_SIZE,))]
    evidence = _with_final_shares(each_below("share left", samples, pairs, context.alpha), [*shown, *runs])
    if not evidence.verdict.passes:
        return evidence
    fresh_share, seen_share = (
        np.abs(part[:, -1, -1]).mean() for part in (runs[0].population, runs[0].training)
    )
    return replace(
        evidence, summary=f"degree 4 keeps {fresh_share:.2f} on fresh points, {seen_share:.2f} in training"
    )


def _projections_on_fresh_points(stated: Generalisation, context: Context) -> Evidence:
    """The exact projections of a network, and the unit size of each harmonic, against plain means."""
    import torch

    from numerics.networks.projections import population_projections, zonal_harmonics
    from numerics.networks.two_layer import HeNetwork
    from numerics.spheres.samples import sphere_points

    stream, degrees = context.stream("fresh"), (1, 2, 4)
    network = HeNetwork(stream, inputs=3, width=4, output_scale=0.5)
    poles, fresh = sphere_points(stream, 3, dim=2), sphere_points(stream, 200_000, dim=2)
    harmonics = zonal_harmonics(fresh, poles, degrees)
    products = torch.cat([harmonics * network(fresh).detach(), harmonics.square()]).mT.cpu().numpy()
    exact = [*population_projections(network, poles, degrees).tolist(), 1, 1, 1]
    # This test is cheap, so it need not spend the level of a training experiment.
    return mean_equals("a projection", products, exact, min(context.alpha, 1e-9))


OVERFIT = Claim(
    id="experiment.overfit",
    title="Degree 4 is memorised rather than learned",
    text="With amplitudes 1, 1, 1, the residual's projections on fresh points fall below half at degrees 1 "
    "and 2. At degree 4 it falls below half on the training points, and stays above half on fresh ones.",
    latex=r"\rho_1,\ \rho_2<\tfrac12,\qquad\rho_4^{\mathrm{train}}<\tfrac12<\rho_4",
    source=_SOURCE,
    statement=Generalisation(learned=(1, 2), memorised=(4,)),
    methods=[_generalises],
    cross_checks=[_projections_on_fresh_points],
    twins={
        "degree 4 generalises too": Generalisation(learned=(1, 2, 4), memorised=()),
        "degree 2 is only memorised": Generalisation(learned=(1,), memorised=(2, 4)),
    },
    assumptions=[*_SETTING, "The quick budget tests the kernel alone."],
    notes=["Projections on fresh points are exact means over the sphere.", _ONE_SEED],
    expected=Verdict.CONSISTENT,
    level=_LEVEL,
)

CLAIMS = (ORDERING, OTHER_TARGETS, NONUNIFORM_ORDER, OVERFIT)
