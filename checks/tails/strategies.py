"""Hypothesis strategies for the parameters of a bound. Each shrinks towards the smallest case."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from hypothesis import strategies as st

from checks.tails.ranges import Case, Range, grid

T = TypeVar("T")


def sizes(low: int = 4, high: int = 1024) -> st.SearchStrategy[int]:
    """Sample sizes or widths, with every order of magnitude about equally likely."""
    return _among(grid("size", (low, high), 32)).map(int)


def degrees(low: int = 0, high: int = 8) -> st.SearchStrategy[int]:
    return _among(grid("degree", (low, high), high - low + 1)).map(int)


def deviations(low: float = 1e-3, high: float = 10.0) -> st.SearchStrategy[float]:
    """Values of eps, with every order of magnitude about equally likely."""
    return _among(grid("eps", (float(low), float(high)), 256))


def cases(ranges: Mapping[str, Range], *, points: int = 5) -> st.SearchStrategy[Case]:
    """One value for each name: from a list of values, or from up to ``points`` between a pair of ends.

    The first name shrinks first.
    """
    axes = [_among(grid(name, values, points)) for name, values in ranges.items()]
    return st.tuples(*axes).map(lambda values: dict(zip(ranges, values, strict=True)))


def _among(values: Sequence[T]) -> st.SearchStrategy[T]:
    """Chosen by halving. For any draw but a boolean, Hypothesis mixes in constants from whichever modules
    are loaded, and caches them in the working directory: the same seed would not give the same search.
    """
    if len(values) == 1:
        return st.just(values[0])

    @st.composite
    def halving(draw: st.DrawFn) -> T:
        low, high = 0, len(values)
        for _ in range((len(values) - 1).bit_length()):
            middle = (low + high) // 2
            low, high = (middle, high) if draw(st.booleans()) or middle == low else (low, middle)
        return values[low]

    return halving()
