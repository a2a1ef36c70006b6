import math

import torch

from numerics.circle.alignment import misalignments, strengths


def test_strength_is_the_mean_of_the_diagonal_over_a_frequency():
    block = torch.arange(25.0, dtype=torch.float64).reshape(5, 5)
    assert strengths(block).tolist() == [0, 9, 21]


def test_a_rotation_between_two_frequencies_is_measured_whatever_their_rank():
    angle, rotation = 0.3, torch.eye(5, dtype=torch.float64)
    rotation[0, 0] = rotation[3, 3] = math.cos(angle)
    rotation[0, 3], rotation[3, 0] = math.sin(angle), -math.sin(angle)
    # Frequency 2 is the strongest here, and frequency 1 has a repeated eigenvalue.
    values = torch.tensor([2.0, 1.0, 1.0, 5.0, 4.0], dtype=torch.float64)
    errors, angles = misalignments(rotation @ values.diag() @ rotation.T, 2)
    pattern = values.new_tensor([1, 0, 1])
    torch.testing.assert_close(errors, 2 * math.sin(angle) ** 2 * pattern)
    torch.testing.assert_close(angles, angle * pattern)
