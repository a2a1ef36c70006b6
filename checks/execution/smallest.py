"""Ask Hypothesis for an example, repeatably and without touching its database or the user's profile."""

from collections.abc import Callable
from random import Random
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

T = TypeVar("T")


def smallest(
    strategy: "SearchStrategy[T]", wanted: Callable[[T], bool], *, tries: int, seed: int
) -> T | None:
    """A shrunk example, if one is found. ``wanted`` may call ``target`` to steer the search."""
    from hypothesis import Phase, Verbosity, find, settings
    from hypothesis.errors import NoSuchExample

    options = settings(
        settings.get_profile("default"),
        max_examples=tries,
        database=None,
        deadline=None,
        derandomize=False,
        phases=(Phase.generate, Phase.target, Phase.shrink),
        verbosity=Verbosity.quiet,
    )
    try:
        return find(strategy, wanted, settings=options, random=Random(seed))
    except NoSuchExample:
        return None
