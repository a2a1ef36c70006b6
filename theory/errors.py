"""The ways in which a request or a proof can fail."""

from collections.abc import Mapping


class InputError(ValueError):
    """The request is wrong or past a stated limit. The message is one line that names the cause."""


class Unproved(Exception):
    """A step could not be checked. That says nothing against the statement."""


class Disproved(Exception):
    """The statement itself fails at a checked witness."""

    def __init__(self, message: str, witness: Mapping[str, int | float | str]) -> None:
        super().__init__(message)
        self.witness = dict(witness)


class OutOfTime(Exception):
    """The clock stopped the work. A faster machine might have finished it."""

    def __init__(self, seconds: float) -> None:
        super().__init__(f"the clock stopped the work after {seconds:g} s")


class WorkerDied(Exception):
    """The process that did the work crashed, or ran out of memory."""
