"""Progress bars on stderr. They appear only inside ``showing_progress``, and only on a terminal."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

T = TypeVar("T")

_wanted: ContextVar[bool] = ContextVar("wanted", default=False)
_display: ContextVar["Progress | None"] = ContextVar("display", default=None)


@contextmanager
def showing_progress() -> Iterator[None]:
    token = _wanted.set(sys.stderr.isatty())
    try:
        yield
    finally:
        _wanted.reset(token)
        _close()


def tracked(items: Iterable[T], label: str, total: int) -> Iterator[T]:
    """The items, with a bar while they last. Bars nest."""
    if not _wanted.get():
        yield from items
        return
    display = _display.get() or _open()
    task = display.add_task(label, total=total)
    try:
        for item in items:
            yield item
            display.advance(task)
    finally:
        display.remove_task(task)
        if not display.tasks:
            _close()


def _open() -> "Progress":
    from rich import progress
    from rich.console import Console

    display = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )
    display.start()
    _display.set(display)
    return display


def _close() -> None:
    if display := _display.get():
        display.stop()
        _display.set(None)
