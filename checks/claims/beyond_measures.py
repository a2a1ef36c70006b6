"""Inputs that are not uniform on a sphere: a density on the circle, and a Gaussian in the plane."""

import math
from collections.abc import Callable
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from checks.execution.context import Context
from checks.methods.margin import mean_within
from checks.methods.mean import mean_equals
from checks.model.evidence import Evidence
from checks.model.figure import Plot, Series
from checks.model.untyped import UntypedClaim as Claim
from checks.model.untyped import UntypedCorrection as Correction
from checks.model.verdict import Verdict
from theory.kernels.kernel import named_kernel
from theory.spectra.spectrum import eigenvalues

if TYPE_CHECKING:
    from torch import Tensor

    from numerics.operators.kernels import Kernel
    from numerics.runtime.streams import Stream

DENSITIES = (1.8, 0.2)  # on the two half circles, relative to the uniform one
FREQUENCIES = range(5, 11)  # the eigenfunctions that these frequencies become


def _weighted_eigenpairs(stream: "Stream", kernel: "Kernel", size: int) -> "tuple[Tensor, Tensor, Tensor]":
    """Sorted angles, with the eigenvalues and eigenvectors at the ranks of ``FREQUENCIES``."""
    from numerics.operators.eigenpairs import all_eigenpairs
    from numerics.operators.products import kernel_matrix
    from numerics.spheres.samples import circle_points

    dense, sparse = DENSITIES
    mass = 2 * stream.uniform(size).sort().values
    angles = math.pi * (mass / dense).where(mass < dense, 1 + (mass - dense) / sparse)
    pairs = all_eigenpairs(kernel_matrix(kernel, circle_points(angles)) / size)
    ranks = slice(2 * FREQUENCIES[0] - 1, 2 * FREQUENCIES[-1] + 1)
    return angles, pairs.values[ranks], pairs.vectors[:, ranks]


def weighted_modes(stream: "Stream", trials: int, *, kernel: "Kernel", size: int) -> "Tensor":
    """The sign changes on the dense half and on the sparse half, and the mean log eigenvalue."""
    import torch

    rows = []
    for _ in range(trials):
        angles, values, vectors = _weighted_eigenpairs(stream, kernel, size)
        changes = (vectors * vectors.roll(-1, dims=0) < 0).sum(dim=1).double()
        middles = angles + (angles.roll(-1) - angles) % (2 * math.pi) / 2
        dense = middles % (2 * math.pi) < math.pi
        rows.append(torch.stack([changes[dense].sum(), changes[~dense].sum(), values.log().mean()]))
    return torch.stack(rows)


def _modes(context: Context) -> np.ndarray:
    from checks.spectra.bridge import numeric_kernel

    size, trials = context.pick(quick=(320, 60), full=(768, 200))
    kernel = numeric_kernel(named_kernel("relu-ntk"))
    return context.sample("modes", weighted_modes, trials=trials, batch=20, kernel=kernel, size=size)


def local_frequency(exponent: float, context: Context) -> Evidence:
    from checks.spectra.bridge import numeric_kernel

    dense, sparse, _ = _modes(context).T
    kernel = numeric_kernel(named_kernel("relu-ntk"))
    angles, _, vectors = _weighted_eigenpairs(context.stream("figure"), kernel, 320)
    curve = Series(f"rank {2 * FREQUENCIES[-1]}", angles.tolist(), vectors[:, -2].tolist())
    figure = Plot("An eigenvector; the density is 9 times higher below π", "angle", "value", [curve])
    measured = np.log(dense / sparse) / math.log(DENSITIES[0] / DENSITIES[1])
    return mean_within(
        "power of the density", measured, exponent, context.alpha, margin=0.1, figures=[figure]
    )


def rates_follow(exponent: float, context: Context) -> Evidence:
    """As λ_k falls like k⁻², a local frequency ∝ p^e multiplies each high eigenvalue by (mean of p^e)²."""
    uniform = np.log(eigenvalues(named_kernel("relu-ntk"), 1, FREQUENCIES[-1]))[FREQUENCIES].mean()
    stated = float(np.mean(np.power(DENSITIES, exponent)) ** 2)
    ratios = np.exp(_modes(context)[:, 2] - uniform)
    return mean_within("rate over the uniform one", ratios, stated, context.alpha, margin=0.08)


# For a frequency k and a network with or without bias: the powers of ‖x‖ that may multiply cos kφ.
Radial = Callable[[int, bool], tuple[int, ...]]

POWERS = (0, 1, 2)
ANGULAR = (1, 2)


def radial_couplings(stream: "Stream", trials: int, *, bias: bool, size: int, width: int) -> "Tensor":
    """Unbiased estimates of ⟨‖x‖^p Y_k, T ‖x‖^q Y_k⟩, as [trials, k, p, q], from real networks."""
    import torch

    from numerics.networks.tangent import two_layer_ntk
    from numerics.networks.two_layer import BiasedNetwork
    from numerics.spheres.harmonics import fourier_modes

    x = stream.normal(trials, size, 2)
    matrices = two_layer_ntk(BiasedNetwork(stream, inputs=2, width=width, seeds=trials, bias=bias), x)
    matrices.diagonal(dim1=1, dim2=2).zero_()
    waves = fourier_modes(torch.atan2(x[..., 1], x[..., 0]), ANGULAR[-1])[..., 1:].unflatten(-1, (-1, 2))
    functions = waves[..., None] * (x.norm(dim=-1, keepdim=True) ** x.new_tensor(POWERS))[:, :, None, None]
    images = (matrices @ functions.flatten(2)).view_as(functions)
    return torch.einsum("tnkwp,tnkwq->tkpq", functions, images) / (2 * size * (size - 1))


def span_is_invariant(radial: Radial, context: Context) -> Evidence:
    """If eigenfunctions span these functions, T maps none of them onto a function orthogonal to them all."""
    moments = np.array([[2 ** ((p + q) / 2) * math.gamma(1 + (p + q) / 2) for q in POWERS] for p in POWERS])
    trials, leaks = context.pick(quick=1200, full=20_000), {}
    for bias in (False, True):
        network = "with bias" if bias else "no bias"
        couplings = context.sample(
            network, radial_couplings, trials=trials, batch=50, bias=bias, size=96, width=32
        )
        for index, k in enumerate(ANGULAR):
            inside = list(radial(k, bias))
            order = inside + [p for p in POWERS if p not in inside]
            # Gram–Schmidt under the Gaussian measure, the stated powers first.
            basis = np.linalg.inv(np.linalg.cholesky(moments[np.ix_(order, order)]))
            rotated = basis @ couplings[:, index][:, order][:, :, order] @ basis.T
            for i, j in product(range(len(inside)), range(len(inside), len(order))):
                leaks[f"k = {k}, {network}, power {order[i]} to {order[j]}"] = rotated[:, i, j]
    samples = np.column_stack(list(leaks.values()))
    return mean_equals("leak", samples, 0, context.alpha, labels=list(leaks), figures=[_profile(context)])


def _profile(context: Context) -> Plot:
    from numerics.networks.tangent import two_layer_ntk
    from numerics.networks.two_layer import BiasedNetwork
    from numerics.operators.eigenpairs import all_eigenpairs

    stream, size = context.stream("figure"), 300
    x = stream.normal(size, 2)
    matrix = two_layer_ntk(BiasedNetwork(stream, inputs=2, width=1024, bias=False), x) / size
    radii, order = x.norm(dim=1).sort()
    amplitudes = all_eigenpairs(matrix).vectors[order, 3:5].norm(dim=1)
    series = [Series("sampled eigenspace, no bias", radii.tolist(), amplitudes.tolist(), "points")]
    for label, shape in (("‖x‖", radii), ("‖x‖², as for x² − y²", radii**2)):
        series.append(Series(label, radii.tolist(), (shape * amplitudes.norm() / shape.norm()).tolist()))
    return Plot("The eigenfunctions of frequency 2 under a Gaussian", "‖x‖", "amplitude", series)


CLAIMS = (
    Claim(
        id="beyond.density",
        title="Local frequency goes like √density",
        text="Under a non-uniform density p on the circle, the rates belong to the eigenfunctions of the "
        "weighted operator, not to frequencies. Their local frequency is proportional to √p, and the high "
        "eigenvalues are the uniform ones times (mean of √p)².",
        latex=r"\omega(\varphi)\propto\sqrt{p(\varphi)}",
        source="After Basri et al., 2020; the wording and the protocol are ours",
        statement=0.5,
        methods=[local_frequency, rates_follow],
        twins={"Fourier modes, whatever the density": 0.0, "frequency proportional to the density": 1.0},
        assumptions=["relu-ntk; relative densities 1.8 and 0.2 on two half circles; ranks 10 to 21"],
        notes=["The law is asymptotic in the rank, so margins were fixed beforehand: 0.1 and 0.08."],
        expected=Verdict.CONSISTENT,
    ),
    Claim(
        id="beyond.hermite",
        title="Under a Gaussian the eigenfunctions are Hermite polynomials",
        text="On a Gaussian input measure the eigenfunctions of the two-layer ReLU NTK are Hermite "
        "polynomials. In the plane, those include ‖x‖ cos φ = x and ‖x‖² cos 2φ = x² − y².",
        latex=r"T\,\mathrm{He}_\alpha=\lambda_\alpha\,\mathrm{He}_\alpha",
        source="An informal remark on extending the analysis; no theorem of either source rests on it",
        statement=lambda k, bias: (k,),
        methods=[span_is_invariant],
        twins={
            "harmonics with no radial factor": lambda k, bias: (0,),
            "‖x‖Y_k with a bias too": lambda k, bias: (1,),
        },
        correction=Correction(
            "The ReLU kernel is homogeneous, so the eigenfunctions with a non-zero eigenvalue are ‖x‖Y_k, "
            "and (α + β‖x‖)Y_k with a bias.",
            r"\psi(x)=(\alpha+\beta\|x\|)\,Y_k(x/\|x\|)",
            lambda k, bias: (0, 1) if bias else (1,),
        ),
        assumptions=["standard Gaussian inputs in R², frequencies 1 and 2, networks with and without bias"],
        notes=[
            "The leak is ⟨g, Tf⟩, for f a stated eigenfunction and g orthogonal to those, both of norm 1."
        ],
        expected=Verdict.REFUTED,
    ),
)
