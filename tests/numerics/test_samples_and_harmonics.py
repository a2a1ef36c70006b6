import math

import pytest
import torch
from scipy.special import eval_gegenbauer, roots_gegenbauer

from numerics.runtime.streams import Stream
from numerics.spheres.harmonics import fourier_modes, gegenbauer, spherical_harmonics
from numerics.spheres.samples import circle_angles, circle_points, pairwise_angles, sphere_points, unit_rows

EPS = torch.finfo(torch.float64).eps


def test_repeated_and_opposite_points_lose_no_digits():
    points = sphere_points(Stream(0), 500, dim=9)
    points[1], points[2] = points[0], -points[0]
    angles = pairwise_angles(points, points)
    assert not angles.isnan().any()
    assert not angles.diagonal().any()
    assert (angles[0, 1], angles[0, 2]) == (0, math.pi)


def test_angles_are_accurate_at_every_scale():
    small = torch.logspace(-15, 0, 200, dtype=torch.float64)
    angles = torch.stack([small, math.pi - small])
    plane = torch.linalg.qr(Stream(0).normal(6, 2)).Q.T
    measured = pairwise_angles(circle_points(angles) @ plane, plane[:1])[..., 0]
    assert (measured - angles).abs().max() < 64 * EPS


def test_rows_of_any_size_are_scaled():
    rows = torch.tensor([[3e200, 4e200], [3e-200, 4e-200]], dtype=torch.float64)
    torch.testing.assert_close(unit_rows(rows), rows.new_tensor([[0.6, 0.8]] * 2))


def test_fourier_modes_are_the_harmonics_of_the_circle():
    angles = circle_angles(Stream(0), 2, 9)
    waves = [math.sqrt(2) * wave(k * angles) for k in (1, 2, 3) for wave in (torch.cos, torch.sin)]
    expected = torch.stack([torch.ones_like(angles), *waves], dim=-1)
    for modes in (fourier_modes(angles, 3), spherical_harmonics(circle_points(angles), 3)):
        torch.testing.assert_close(modes, expected, rtol=0, atol=64 * EPS)
    torch.testing.assert_close(gegenbauer(angles.cos(), 1, 3)[..., 3], (3 * angles).cos())


@pytest.mark.parametrize("dim", [2, 3, 9])
def test_gegenbauer_polynomials_are_scipys_scaled(dim):
    t = torch.linspace(-1, 1, 21, dtype=torch.float64)
    for degree, values in enumerate(gegenbauer(t, dim, 8).T):
        expected = eval_gegenbauer(degree, (dim - 1) / 2, t.numpy())
        assert values.numpy() == pytest.approx(expected / expected[-1], abs=64 * EPS)


def exact_rule(dim, degree):
    """Points and weights that integrate polynomials up to twice this degree on S^dim."""
    count = 2 * degree + 1
    points = circle_points(torch.arange(count, dtype=torch.float64) * (2 * math.pi / count))
    weights = torch.ones(count, dtype=torch.float64)
    for level in range(2, dim + 1):
        heights, masses = map(torch.from_numpy, roots_gegenbauer(degree + 1, (level - 1) / 2))
        rings = [torch.nn.functional.pad(points * math.sqrt(1 - t * t), (0, 1), value=t) for t in heights]
        points, weights = torch.cat(rings), torch.kron(masses, weights)
    return points, weights / weights.sum()


@pytest.mark.parametrize(("dim", "counts"), [(2, [1, 3, 5, 7, 9]), (3, [1, 4, 9, 16]), (5, [1, 6, 20, 50])])
def test_harmonics_are_orthonormal_and_obey_the_addition_theorem(dim, counts):
    degree = len(counts) - 1
    points, weights = exact_rule(dim, degree)
    basis = spherical_harmonics(points, degree)
    identity = torch.eye(sum(counts), dtype=torch.float64)
    torch.testing.assert_close(basis.T @ (weights[:, None] * basis), identity, rtol=0, atol=256 * EPS)

    points = torch.cat([sphere_points(Stream(0), 6, dim=dim), identity[: dim + 1, : dim + 1]])
    blocks = spherical_harmonics(points, degree).split(counts, dim=1)
    torch.testing.assert_close(spherical_harmonics(points, 1), torch.cat(blocks[:2], dim=1))
    zonal = gegenbauer(points @ points.T, dim, degree)
    for k, block in enumerate(blocks):
        torch.testing.assert_close(block @ block.T / counts[k], zonal[..., k], rtol=0, atol=64 * EPS)
