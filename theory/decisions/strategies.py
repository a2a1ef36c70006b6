"""The provers of statements about quantities. The first that takes a statement gets it."""

from theory.decisions.eigenvalues import SPECTRA
from theory.decisions.outcomes import Strategy

STRATEGIES: list[Strategy] = [
    # kernels of two-layer networks
    # eigenvalues
    SPECTRA,
    # rates
    # sampling
    # training and width
]
