"""How many samples Cao et al.'s theorem asks for, before descent follows the eigenvalues."""

from collections.abc import Sequence

from theory.arithmetic.multiplicity import multiplicity


def theorem_sample_size(spectrum: Sequence[float], dim: int, degree: int, error: float) -> float:
    """ε⁻² max(gap⁻², M⁴r²) of Cao et al.'s Theorem 4.2, for the cut just below the eigenvalue of ``degree``.

    ``spectrum`` is by degree, and must reach the next eigenvalue down. M² is the largest multiplicity kept.
    """
    kept = [multiplicity(dim, k) for k, value in enumerate(spectrum) if value >= spectrum[degree]]
    gap = spectrum[degree] - max(value for value in spectrum if value < spectrum[degree])
    return max(gap**-2, (max(kept) * sum(kept)) ** 2) / error**2
