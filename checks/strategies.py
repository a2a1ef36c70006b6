"""Hypothesis strategies for the parameters of a bound. Each shrinks towards the smallest case."""

from checks.tails.strategies import cases, degrees, deviations, sizes

__all__ = ["cases", "degrees", "deviations", "sizes"]
