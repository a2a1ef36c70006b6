"""Fourier features and periodic activations against the spectral bias, on real networks."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from checks.execution.context import Context
from checks.methods.ordering import each_below
from checks.model.evidence import Evidence
from checks.model.figure import Plot, Series
from checks.model.untyped import UntypedClaim as Claim
from checks.model.verdict import Verdict

if TYPE_CHECKING:
    from torch import Tensor

    from numerics.runtime.streams import Stream

_PLAIN, _FEATURES, _SINE = _MODELS = ("plain ReLU", "Fourier features", "sine activation")
_BANDWIDTH, _TOP, _POINTS, _STEPS = 8, 8, 64, 40


@dataclass(frozen=True)
class Sooner:
    """At this frequency the two remedies beat the plain network, or if not ``helps``, lose to it."""

    frequency: int
    helps: bool = True


def _sample_models(stream: "Stream", trials: int, *, width: int) -> "Tensor":
    """[trials, models, 2, K+1]: each frequency's strength over the top eigenvalue, and its share left."""
    import torch

    from numerics.networks.projections import harmonic_count, projection_norms
    from numerics.networks.tangent import two_layer_ntk
    from numerics.networks.training import trained_residuals
    from numerics.networks.two_layer import BiasedNetwork
    from numerics.spheres.harmonics import fourier_modes
    from numerics.spheres.samples import circle_points

    angles = torch.arange(_POINTS, dtype=torch.float64, device=stream.device) * (2 * math.pi / _POINTS)
    points, modes = circle_points(angles), fourier_modes(angles, _TOP)
    features = fourier_modes(angles, _BANDWIDTH)[:, 1:] / math.sqrt(2 * _BANDWIDTH)  # of unit length
    targets = stream.normal(trials, 2 * _TOP + 1) @ modes.mT
    counts = points.new_tensor([harmonic_count(1, k) for k in range(_TOP + 1)])
    rows = []
    for x, activation in ((points, "relu"), (features, "relu"), (_BANDWIDTH * points, "sin")):
        for y in targets:
            network = BiasedNetwork(stream, inputs=x.shape[-1], width=width, activation=activation)
            values, vectors = torch.linalg.eigh(two_layer_ntk(network, x) / _POINTS)
            overlaps = _POINTS * projection_norms(points, vectors.mT, _TOP).square()
            residuals = trained_residuals(network, x, y, step=0.5 / float(values[-1]), times=[0, _STEPS])
            before, after = projection_norms(points, residuals, _TOP)
            rows.append(torch.stack([values @ overlaps / (counts * values[-1]), after / before]))
    return torch.stack(rows).view(len(_MODELS), trials, 2, -1).transpose(0, 1)


def _measured(context: Context) -> np.ndarray:
    seeds, width = context.pick(quick=(40, 256), full=(60, 1024))
    return context.sample("models", _sample_models, trials=seeds, batch=10, width=width)


def _compare(
    name: str, values: np.ndarray, stated: Sooner, context: Context, *, remedy_is_lower: bool
) -> Evidence:
    samples = dict(zip(_MODELS, values[..., stated.frequency].T, strict=True))
    pairs = [(remedy, _PLAIN) if remedy_is_lower else (_PLAIN, remedy) for remedy in (_FEATURES, _SINE)]
    series = [
        Series(model, list(range(_TOP + 1)), middle.tolist(), "points")
        for model, middle in zip(_MODELS, np.median(values, axis=0), strict=True)
    ]
    figure = Plot(f"{name.capitalize()} by frequency", "frequency", name, series, log_y=True)
    return each_below(f"{name} at k = {stated.frequency}", samples, pairs, context.alpha, figures=[figure])


def _learned_sooner(stated: Sooner, context: Context) -> Evidence:
    return _compare("share left", _measured(context)[:, :, 1], stated, context, remedy_is_lower=stated.helps)


def _wider_spectrum(stated: Sooner, context: Context) -> Evidence:
    strengths = _measured(context)[:, :, 0]
    return _compare("relative strength", strengths, stated, context, remedy_is_lower=not stated.helps)


FOURIER_FEATURES = Claim(
    id="beyond.fourier-features",
    title="Fourier features and sine activations learn high frequencies sooner",
    text="On the circle, feeding a ReLU network the frequencies 1 to 8, or using sin(w·8x + b) as the "
    "activation, raises frequency 8 against the kernel's top eigenvalue, and leaves less after 40 steps.",
    latex=r"(\lambda_8/\lambda_{\max})_{\text{features}}>(\lambda_8/\lambda_{\max})_{\text{plain}}",
    source="After Tancik et al., 2020; the protocol is ours",
    statement=Sooner(_TOP),
    methods=[_learned_sooner, _wider_spectrum],
    twins={"they slow it down": Sooner(_TOP, helps=False), "frequency 1 gains too": Sooner(1)},
    assumptions=[
        "64 equally spaced points, and a target with standard normal coefficients up to frequency 8.",
        "Each network's step is 1/(2λ_max) for its own initial kernel, so that none gains from its scale.",
        "m = 256, or 1,024 at the full budget.",
    ],
    expected=Verdict.CONSISTENT,
    level=0.01,
)

CLAIMS = (FOURIER_FEATURES,)
