"""How the residual decays under a fixed kernel on the circle."""

import copy
import math

import numpy as np
import sympy
from sympy import Expr, exp

from checks.execution.context import Context
from checks.methods.agreement import agree
from checks.methods.untyped_proof import Proof
from checks.model.evidence import Evidence
from checks.model.figure import Plot, Series
from checks.model.sources import THESIS
from checks.model.untyped import UntypedClaim as Claim
from checks.model.verdict import Verdict
from theory.kernels.kernel import named_kernel
from theory.learning.dynamics import T, derive_fitted_share, eta, lam
from theory.proofs.derivation import Derivation

_EPSILON = float(np.finfo(np.float64).eps)


def _derive_filter(derivation: Derivation, stated: Expr) -> str:
    derivation.conclude("the share fitted after T steps", derive_fitted_share(derivation), stated)
    return "for every n, tangent kernel, step size and T"


def _filter_on_spaced_points(stated: Expr, context: Context) -> Evidence:
    """On equally spaced points the Fourier modes are exact eigenvectors."""
    import torch

    from checks.spectra.bridge import numeric_kernel
    from numerics.networks.training import frozen_coefficients, frozen_residuals
    from numerics.operators.products import kernel_matrix
    from numerics.spheres.harmonics import fourier_modes
    from numerics.spheres.samples import circle_points

    n, top, step, times = 64, 4, 0.5, [1, 3, 10, 30, 100, 300, 1000]
    angles = torch.arange(n, dtype=torch.float64, device=context.stream("grid").device) * (2 * math.pi / n)
    matrix = kernel_matrix(numeric_kernel(named_kernel("relu-ntk")), circle_points(angles))
    modes = fourier_modes(angles, top)[:, ::2]
    target = modes.sum(1)
    outputs = [
        target - frozen_residuals(matrix, target, step=step, times=times),
        frozen_coefficients(matrix, target, step=step, times=times) @ matrix,
    ]
    fitted = (torch.stack(outputs) @ modes / n).cpu().numpy()
    spectrum = ((matrix @ modes) * modes).sum(0).cpu().numpy() / n**2
    predicted = sympy.lambdify((eta, lam, T), stated)(step, spectrum, np.array(times)[:, None])
    series = [
        curve
        for k in range(top + 1)
        for curve in (
            Series(f"k = {k}", times, predicted[:, k].tolist(), group=str(k)),
            Series(f"k = {k}, measured", times, fitted[0, :, k].tolist(), "points", group=str(k)),
        )
    ]
    figure = Plot(f"Gradient descent as a filter, η = {step}", "steps", "share fitted", series, log_x=True)
    return agree("the share fitted", fitted, predicted, n * times[-1] * _EPSILON, figures=[figure])


def _real_step(stated: Expr, context: Context) -> Evidence:
    """The premise, on real networks: a step moves the parameters by ηJᵀr/n, and JJᵀ is the kernel."""
    import torch
    from torch.nn.utils import parameters_to_vector

    from numerics.networks.activations import ACTIVATIONS
    from numerics.networks.tangent import autograd_ntk, two_layer_ntk
    from numerics.networks.training import descend
    from numerics.networks.two_layer import BiasedNetwork, HeNetwork
    from numerics.spheres.samples import sphere_points

    stream, n, width, step = context.stream("step"), 70, 12, 0.3
    x, y = sphere_points(stream, n, dim=2), stream.normal(n)
    networks = [BiasedNetwork(stream, inputs=3, width=width, activation=name) for name in ACTIVATIONS]
    by_hand, by_autograd = [], []
    for network in (*networks, HeNetwork(stream, inputs=3, width=width, output_scale=0.5)):
        reference = copy.deepcopy(network)
        loss = (y - reference(x)).square().mean() / 2
        gradient = parameters_to_vector(torch.autograd.grad(loss, list(reference.parameters())))
        descend(network, x, y, step=step, steps=1)
        by_hand += [parameters_to_vector(network.parameters()), two_layer_ntk(network, x).flatten()]
        by_autograd += [
            parameters_to_vector(reference.parameters()) - step * reference.kernel_scale * gradient,
            autograd_ntk(network, x, rows=40).flatten(),
        ]
    found, expected = (torch.cat(parts).detach().cpu().numpy() for parts in (by_hand, by_autograd))
    return agree("a real network's step and kernel", found, expected, n * width * _EPSILON * expected.max())


MODES = Claim(
    id="dynamics.modes",
    title="Each mode of the residual decays at its own eigenvalue",
    text="Under a fixed kernel, T gradient steps of size η fit the share 1 − (1−ηλ)^T of the residual along "
    "an eigenvector of A = K/n with eigenvalue λ, whatever the other directions do.",
    latex=r"v^\top \hat y_T = \bigl(1-(1-\eta\lambda)^T\bigr)\, v^\top y,\qquad Av=\lambda v",
    source=THESIS,
    statement=1 - (1 - eta * lam) ** T,
    methods=[Proof(_derive_filter)],
    cross_checks=[_filter_on_spaced_points, _real_step],
    twins={
        "the flow's exponential, exactly": 1 - exp(-eta * lam * T),
        "twice the rate": 1 - (1 - 2 * eta * lam) ** T,
    },
    assumptions=[
        "The loss is half the mean squared error, and the kernel is positive semidefinite.",
        "The output starts at 0. Otherwise read y as the first residual, and ŷ_T as the output's change.",
    ],
    expected=Verdict.PROVED,
)


CLAIMS = (MODES,)
