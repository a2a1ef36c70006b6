"""python-flint keeps one precision for the whole process, so threads take turns with it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from flint import ctx

_TURN = threading.RLock()


@contextmanager
def precision(bits: int | None = None) -> Iterator[None]:
    """Without ``bits`` it only takes a turn."""
    with _TURN:
        before = ctx.prec
        ctx.prec = bits or before
        try:
            yield
        finally:
            ctx.prec = before


# For an entry point: it then owes nothing to its caller's precision, or to another thread's.
alone = precision(53)
