"""Every module of rules and lemmas that the checker trusts."""

from theory.checker.rules import (
    arithmetic,
    blocks,
    calculus,
    comparisons,
    eigenspaces,
    gaussians,
    harmonics,
    integrals,
    logic,
    matrices,
    neurons,
    rates,
    series,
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
    blocks,
    series,
    sums,
    rates,
    matrices,
    eigenspaces,
    harmonics,
]
