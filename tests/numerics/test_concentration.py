"""Each batched error against the same definition written out for one trial, on the same random numbers."""

import math

import numpy as np
import pytest
import torch

from numerics.circle.blocks import frozen_blocks
from numerics.operators.kernels import TorchKernel, WaveTerm
from numerics.runtime.streams import Stream
from numerics.samplers import concentration
from numerics.spheres.harmonics import spherical_harmonics
from numerics.spheres.samples import circle_angles, circle_points, sphere_points

KERNEL = TorchKernel(
    lambda angle: (math.pi - angle) * angle.cos(), (WaveTerm(0, 1, math.pi, 0), WaveTerm(1, 1, -1, 0))
)
TRIALS, N, K = 3, 11, 2


def matrix_of(points):
    x, y = points.numpy()[:, None], points.numpy()[None]
    angles = 2 * np.arctan2(np.linalg.norm(x - y, axis=-1), np.linalg.norm(x + y, axis=-1))
    return (np.pi - angles) * np.cos(angles) / len(points)


@pytest.mark.parametrize(("dim", "modes"), [(1, 5), (2, 9)])
def test_errors_of_g_h_and_the_action(dim, modes):
    if dim == 1:
        samples = circle_points(circle_angles(Stream(1), TRIALS, N))
    else:
        samples = sphere_points(Stream(1), TRIALS, N, dim=dim)
    diagonal = np.linspace(0.9, 0.1, modes)
    case = {"n": N, "K": K, "dim": dim}
    operator = {**case, "kernel": KERNEL, "diagonal": diagonal.tolist()}
    found = torch.stack(
        [
            concentration.gram_errors(Stream(1), TRIALS, modes=modes, **case),
            concentration.gram_errors(Stream(1), TRIALS, modes=modes, norm="operator", **case),
            concentration.compressed_errors(Stream(1), TRIALS, **operator),
            concentration.compressed_errors(Stream(1), TRIALS, norm="operator", **operator),
            concentration.action_errors(Stream(1), TRIALS, **operator),
        ]
    )
    for points, errors in zip(samples, found.T, strict=True):
        basis, matrix = spherical_harmonics(points, K).numpy(), matrix_of(points)
        gram = basis.T @ basis / N - np.eye(modes)
        compressed = basis.T @ matrix @ basis / N - np.diag(diagonal)
        expected = [abs(gram).max(), np.linalg.norm(gram, 2), abs(compressed).max()]
        expected += [np.linalg.norm(compressed, 2), abs(matrix @ basis - basis * diagonal).max()]
        np.testing.assert_allclose(errors, expected, rtol=1e-12)


@pytest.mark.parametrize("n", [2, 9])
def test_eigenvalues_are_matched_in_order_and_padded_with_zeros(n):
    largest = [1.5, 0.7, 0.7, 0.6]
    found = concentration.eigenvalue_errors(Stream(2), TRIALS, n=n, dim=2, kernel=KERNEL, largest=largest)
    for points, error in zip(sphere_points(Stream(2), TRIALS, n, dim=2), found, strict=True):
        sampled = [*sorted(np.linalg.eigvalsh(matrix_of(points)), reverse=True), 0, 0][:4]
        assert error == pytest.approx(max(abs(np.subtract(sampled, largest))), rel=1e-12)


def test_block_errors():
    diagonal = [0.5, 0.3, 0.3]
    differences = frozen_blocks(Stream(3), TRIALS, width=6, max_degree=1).numpy() - np.diag(diagonal)
    for norm, expected in (
        ("max", abs(differences).max(axis=(1, 2))),
        ("operator", np.linalg.norm(differences, 2, axis=(1, 2))),
    ):
        found = concentration.block_errors(Stream(3), TRIALS, m=6, K=1, diagonal=diagonal, norm=norm)
        np.testing.assert_allclose(found, expected, rtol=1e-12)
