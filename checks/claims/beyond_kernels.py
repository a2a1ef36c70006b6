"""What the sources point to: the spectra of deep and of smooth networks."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise, product
from typing import TYPE_CHECKING

import numpy as np

from checks.execution.context import Context
from checks.methods.agreement import agree
from checks.methods.margin import relative_excess
from checks.methods.mean import mean_at_most
from checks.model.evidence import Evidence
from checks.model.figure import Plot, Series
from checks.model.sources import OURS
from checks.model.untyped import UntypedClaim as Claim
from checks.model.verdict import Verdict
from theory.kernels.kernel import named_kernel
from theory.kernels.networks import network_kernel
from theory.spectra.spectrum import Spectrum, compute_spectrum, eigenvalues
from theory.spectra.tables import slopes

if TYPE_CHECKING:
    from torch import Tensor

    from numerics.runtime.streams import Stream

DIM = 2
# Not the defaults, so that a misplaced square or a dropped bias shows.
WEIGHT_STD, BIAS_STD = 1.25, 0.5


@cache
def _spectrum(kind: str, depth: int, activation: str, dim: int, top: int) -> Spectrum:
    kernel = network_kernel(kind, depth=depth, activation=activation)
    return compute_spectrum(kernel, dim=dim, max_degree=top, digits=5)


def _spectra_figure(title: str, spectra: dict[str, Spectrum]) -> Plot:
    series = []
    for label, spectrum in spectra.items():
        rows = [row for row in spectrum if row.degree and float(row) > 0]
        series.append(Series(label, [row.degree for row in rows], list(map(float, rows)), "points"))
    return Plot(title, "degree k", "eigenvalue", series, log_x=True, log_y=True)


@cache
def _against_integration(activations: tuple[str, ...], device: str) -> Evidence:
    """The tables of two-layer-deep kernels, against torch, which knows no dual and no Hermite series."""
    import torch

    from checks.spectra.bridge import numeric_kernel
    from numerics.networks.deep_kernels import Architecture, gauss_legendre, integrated_kernels
    from numerics.runtime.devices import resolve_device
    from numerics.spheres.harmonics import gegenbauer

    top, dim, stated, measured, bounds, labels = 4, 3, [], [], [], []
    for activation in activations:
        kernels = [
            network_kernel(kind, depth=2, activation=activation, weight_std=WEIGHT_STD, bias_std=BIAS_STD)
            for kind in ("nngp", "ntk")
        ]
        found = []
        for nodes in (28, 36):
            x, weights = gauss_legendre(nodes, resolve_device(device))
            angles = math.pi * x
            weights = weights * angles.sin() ** (dim - 1)
            projection = (weights / weights.sum())[:, None] * gegenbauer(angles.cos(), dim, top)
            values = integrated_kernels(Architecture(2, activation, WEIGHT_STD, BIAS_STD), angles, nodes)
            found.append((torch.stack(values) @ projection).cpu().numpy())
        bridged = torch.stack([numeric_kernel(kernel).function(angles) for kernel in kernels]) @ projection
        exact = [eigenvalues(kernel, dim, top) for kernel in kernels]
        # The finer rule is taken to err by less than the two differ, plus the rounding of its 4·36² terms.
        bound = np.abs(found[0] - found[1]).max() + 4 * nodes**2 * np.finfo(float).eps * float(
            kernels[1].trace
        )
        for name, numbers in (("integrated", found[1]), ("in torch", bridged.cpu().numpy())):
            measured += list(numbers.ravel())
            stated += list(np.ravel(exact))
            bounds += [bound] * numbers.size
            labels += [
                f"{activation} {kind} {name}, k = {k}" for kind in ("nngp", "ntk") for k in range(top + 1)
            ]
        # The trace has a recursion of its own.
        measured += [float(numeric_kernel(kernel).function(angles.new_zeros(1))) for kernel in kernels]
        stated += [float(kernel.trace) for kernel in kernels]
        bounds += [bound] * len(kernels)
        labels += [f"{activation} {kind}, θ = 0" for kind in ("nngp", "ntk")]
    return agree("the depth-2 table", measured, stated, bounds, labels=labels)


# Depth

DEPTHS, DIMS, SLOPE_MARGIN = (2, 3, 5), (2, 5), 0.25
SLOPE_DEGREES = ([100, 200], [101, 201])


def _slopes_match(exponent: Callable[[str, int, int], int], context: Context) -> Evidence:
    spectra = {
        case: _spectrum(*case[:2], "relu", case[2], 201) for case in product(("ntk", "nngp"), DEPTHS, DIMS)
    }
    figure = _spectra_figure(
        f"ReLU kernels on S^{DIM}",
        {f"{kind}, depth {depth}": s for (kind, depth, dim), s in spectra.items() if dim == DIM},
    )
    details = {"depths": DEPTHS, "dims": DIMS, "degrees": SLOPE_DEGREES, "margin": SLOPE_MARGIN}
    worst = 0.0
    for ((kind, depth, dim), spectrum), degrees in product(spectra.items(), SLOPE_DEGREES):
        (slope,), stated = slopes(spectrum, degrees), exponent(kind, depth, dim)
        summary = f"{kind}, depth {depth}, d = {dim}: slope {float(slope):.2f}, not {stated}"
        if abs(slope - stated) > SLOPE_MARGIN:
            witness = {"kernel": kind, "depth": depth, "d": dim, "degrees": degrees, "slope": float(slope)}
            return Evidence("enclosure", Verdict.REFUTED, summary, details, witness, figures=[figure])
        if not (spectrum.rigorous and abs(slope - stated) <= SLOPE_MARGIN):
            return Evidence(
                "enclosure", Verdict.INCONCLUSIVE, "a slope is not enclosed: use more digits", details
            )
        worst = max(worst, abs(float(slope) - stated))
    summary = f"slopes within {worst:.2f}, k = 100–201, depths 2, 3, 5"
    return Evidence("enclosure", Verdict.CERTIFIED, summary, details, figures=[figure])


def _rectifiers_integrate(_: object, context: Context) -> Evidence:
    return _against_integration(("relu", "leaky-relu"), context.settings.device)


@cache
def _against_closed_forms() -> Evidence:
    """Each ball of the quadrature must overlap the closed form's, and be small."""
    kernel, digits = named_kernel("relu-ntk"), 30
    for dim in (1, 2, 9):
        exact, found = (
            compute_spectrum(kernel, dim=dim, max_degree=24, digits=digits, closed_forms=use)
            for use in (True, False)
        )
        for a, b in zip(exact, found, strict=True):
            if not (a.ball.overlaps(b.ball) and b.ball.rad() < a.ball * 10.0**-digits):
                witness = {"d": dim, "k": a.degree, "closed form": str(a.ball), "quadrature": str(b.ball)}
                summary = f"quadrature misses the closed form at d = {dim}, k = {a.degree}"
                return Evidence("agreement", Verdict.REFUTED, summary, counterexample=witness)
    return Evidence("agreement", Verdict.CONSISTENT, f"quadrature gives the closed forms to {digits} digits")


def _quadrature_is_right(_: object, context: Context) -> Evidence:
    return _against_closed_forms()


ANGLES, WIDTH, WIDTH_MARGIN = (0.0, 1.0, 2.0), 64, 0.05


def finite_ntks(stream: "Stream", trials: int) -> "Tensor":
    import torch

    from numerics.networks.deep_kernels import Architecture, sampled_ntks

    angles = torch.tensor(ANGLES, dtype=torch.float64, device=stream.device)
    return sampled_ntks(stream, trials, Architecture(2, "relu", WEIGHT_STD, BIAS_STD), WIDTH, angles)


def _networks_come_close(_: object, context: Context) -> Evidence:
    """A finite network's mean NTK is off by order depth/width, so the test has a margin."""
    import torch

    from checks.spectra.bridge import numeric_kernel

    kernel = network_kernel("ntk", depth=2, weight_std=WEIGHT_STD, bias_std=BIAS_STD)
    angles = torch.tensor(ANGLES, dtype=torch.float64, device="cpu")
    limit = numeric_kernel(kernel).function(angles).cpu().numpy()
    measured = context.sample("networks", finite_ntks, trials=context.pick(quick=3000, full=30000), batch=500)
    labels = [f"θ = {angle:g}" for angle in ANGLES] * 2
    name = f"relative error of the NTK at width {WIDTH}"
    return mean_at_most(name, relative_excess(measured, limit), WIDTH_MARGIN, context.alpha, labels=labels)


DEPTH = Claim(
    id="beyond.depth",
    title="Deep ReLU kernels have the spectral slope of shallow ones, at degrees 100–201",
    text="At depths 2, 3 and 5, on S² and S⁵, the log-log slope of the eigenvalues from k = 100 to 200, and "
    "from 101 to 201, is within 1/4 of −d−1 for the ReLU NTK, and of −d−3 for the NNGP.",
    latex=r"|s^{\mathrm{NTK}} + d + 1| \le \frac14, \quad |s^{\mathrm{NNGP}} + d + 3| \le \frac14, \quad "
    r"s = \frac{\log(\mu_{k+100}/\mu_k)}{\log(1 + 100/k)}, \quad k = 100, 101",
    source="Bietti and Bach, Deep Equals Shallow for ReLU Networks in Kernel Regimes, ICLR 2021",
    assumptions=["2, 3 or 5 hidden layers, weight variance 2 and no bias", "d = 2 or 5"],
    notes=[
        "The source has the exponents as k → ∞, at every depth from 2. No finite range can certify that: "
        "the range and the margin are ours."
    ],
    statement=lambda kind, depth, d: -d - (1 if kind == "ntk" else 3),
    methods=[_slopes_match],
    cross_checks=[_quadrature_is_right, _rectifiers_integrate, _networks_come_close],
    twins={
        "the NNGP decays like the NTK": lambda kind, depth, d: -d - 1,
        "d for d + 1": lambda kind, depth, d: -d - (0 if kind == "ntk" else 2),
        "each further layer slows the decay": lambda kind, depth, d: (
            depth - 2 - d - (1 if kind == "ntk" else 3)
        ),
    },
    expected=Verdict.CERTIFIED,
)


# Smooth activations

ODD_DEGREES = [3, 5, 9, 17, 33, 65]


@dataclass(frozen=True)
class Steepening:
    """Each slope is below the one before, and the last is below ``ceiling``."""

    activations: Sequence[str]
    ceiling: float = -(DIM + 1)


def _slopes_steepen(statement: Steepening, context: Context) -> Evidence:
    spectra = {
        name: _spectrum("ntk", 2, name, DIM, ODD_DEGREES[-1]) for name in (*statement.activations, "relu")
    }
    figure = _spectra_figure(f"NTKs of depth 2 on S^{DIM}", spectra)
    found = {name: slopes(spectra[name], ODD_DEGREES) for name in statement.activations}
    details = {
        "degrees": ODD_DEGREES,
        "slopes": {name: list(map(float, each)) for name, each in found.items()},
    }
    for name, each in found.items():
        for higher, lower in (*pairwise(each), (statement.ceiling, each[-1])):
            if lower >= higher:
                witness = {"activation": name, "slope": float(lower), "not below": float(higher)}
                summary = f"{name}: slope {float(lower):.2f} is not below {float(higher):.2f}"
                return Evidence("enclosure", Verdict.REFUTED, summary, details, witness, figures=[figure])
            if not (spectra[name].rigorous and lower < higher):
                return Evidence(
                    "enclosure", Verdict.INCONCLUSIVE, "a slope is not enclosed: use more digits", details
                )
    summary = "; ".join(
        f"{name} {float(each[0]):.1f} to {float(each[-1]):.1f}" for name, each in found.items()
    )
    return Evidence("enclosure", Verdict.CERTIFIED, f"slopes: {summary}", details, figures=[figure])


def _smooth_integrate(_: object, context: Context) -> Evidence:
    return _against_integration(("tanh", "sigmoid", "erf", "gelu", "sin"), context.settings.device)


SMOOTH = Claim(
    id="beyond.smooth",
    title="Up to degree 65, tanh and sigmoid spectra steepen past ReLU's slope",
    text="For the NTKs of tanh and sigmoid, the log-log slope of the eigenvalues steepens at every step "
    "through the odd degrees 3, 5, 9, 17, 33, 65, and ends below ReLU's −(d+1).",
    latex=r"s_{i+1} < s_i, \quad s_i = \frac{\log(\mu_{k_{i+1}}/\mu_{k_i})}{\log(k_{i+1}/k_i)}, "
    r"\quad k_i = 2^i + 1",
    source=OURS,
    assumptions=["2 hidden layers, weight variance 2 and no bias", f"d = {DIM}"],
    statement=Steepening(("tanh", "sigmoid")),
    methods=[_slopes_steepen],
    cross_checks=[_smooth_integrate],
    twins={"so does leaky ReLU": Steepening(("leaky-relu",))},
    expected=Verdict.CERTIFIED,
)


CLAIMS = (DEPTH, SMOOTH)
