"""Progress bars on stderr. They appear only inside ``showing_progress``, and only on a terminal."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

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
        _remove(display, task)


@contextmanager
def counted(label: str, total: int) -> Iterator[Callable[[str], None]]:
    """A bar that any thread may advance, with a line that is shown above it for as long as the bar is."""
    if not _wanted.get():
        yield lambda line: None
        return
    display = _display.get() or _open()
    lines: list[str] = []
    task = display.add_task(label, total=total, lines=lines)

    def announce(line: str) -> None:
        lines.append(line)
        display.update(task, advance=1, refresh=True)
        if not display.console.is_interactive:  # a terminal that cannot redraw
            display.console.out(line, highlight=False)

    try:
        yield announce
    except KeyboardInterrupt:
        display.console.out(*lines, sep="\n", highlight=False)
        raise
    finally:
        _remove(display, task)


def _remove(display: "Progress", task: "TaskID") -> None:
    display.remove_task(task)
    if not display.tasks:
        _close()


def _open() -> "Progress":
    from rich import progress
    from rich.console import Console, RenderableType
    from rich.text import Text

    console = Console(stderr=True)

    class Display(progress.Progress):
        def get_renderables(self) -> Iterable[RenderableType]:
            lines = [line for task in self.tasks for line in task.fields.get("lines", ())]
            room = max(1, console.height - len(self.tasks) - 1)
            yield from (Text(line, no_wrap=True, overflow="ellipsis") for line in lines[-room:])
            yield from super().get_renderables()

    display = Display(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=console,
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
