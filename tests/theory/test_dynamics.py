import pytest

from theory.learning import dynamics


def test_theorem_sample_size_passes_over_null_degrees():
    spectrum = [0.5, 0.25, 0.05, 0.0, 0.049, 0.0, 0.001]
    assert dynamics.theorem_sample_size(spectrum, 2, 1, 0.5) == pytest.approx(4 * (3 * 4) ** 2)
    assert dynamics.theorem_sample_size(spectrum, 2, 2, 0.5) == pytest.approx(4 * 1000**2)
    assert dynamics.theorem_sample_size(spectrum, 2, 4, 0.5) == pytest.approx(4 * (9 * 18) ** 2)
