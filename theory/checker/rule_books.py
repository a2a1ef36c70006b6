"""Every module of rules and lemmas that the checker trusts."""

from theory.checker.rules import (
    arithmetic,
    calculus,
    comparisons,
    gaussians,
    harmonics,
    integrals,
    logic,
    neurons,
    rates,
    sums,
)

BOOKS = [
    logic,
    comparisons,
    calculus,
    arithmetic,
    integrals,
    gaussians,
    neurons,
    sums,
    rates,
    harmonics,
]
