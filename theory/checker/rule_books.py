"""Every module of rules and lemmas that the checker trusts."""

from theory.checker.rules import arithmetic, calculus, comparisons, harmonics, logic, rates, sums

BOOKS = [
    logic,
    comparisons,
    calculus,
    arithmetic,
    sums,
    rates,
    harmonics,
]
