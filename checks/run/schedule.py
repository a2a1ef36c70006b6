"""Run claims side by side: proofs in workers, and everything else here, in the claims' order.

Precision and Hypothesis's state belong to the whole process. So its other threads only wait and judge.
"""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

from checks.execution.context import Context
from checks.model.claim import Claim
from checks.output.results import ClaimResult
from checks.run.examination import Findings, halves
from checks.run.judge import judge
from theory.worker.process import MOST_WORKERS


@dataclass(frozen=True)
class Task:
    claim: Claim
    context: Context
    replay: str


def run_tasks(tasks: Sequence[Task], finished: Callable[[ClaimResult], None]) -> list[ClaimResult]:
    """``finished`` hears of each result at once, from any thread. Of two bad inputs, the first is raised."""
    with ExitStack() as stack:
        pool = ThreadPoolExecutor(MOST_WORKERS)
        stack.callback(pool.shutdown, cancel_futures=True)
        started = [_Started(task, pool, finished, stack) for task in tasks]
        failed: list[int] = []
        for place, each in enumerate(started):
            each.result.add_done_callback(partial(_note_failure, failed, place))
        for place, each in enumerate(started):
            if min(failed, default=place) < place:
                break
            each.do_the_rest()
        return [each.result.result() for each in started]


def _note_failure(failed: list[int], place: int, result: Future[ClaimResult]) -> None:
    if result.exception() is not None:
        failed.append(place)


class _Started:
    """A claim whose symbolic half is on its way. Whichever half ends last has it judged."""

    def __init__(
        self, task: Task, pool: ThreadPoolExecutor, finished: Callable[[ClaimResult], None], stack: ExitStack
    ) -> None:
        self.result: Future[ClaimResult] = Future()
        self._task, self._finished, self._turn = task, finished, threading.Lock()
        self._here: Future[Findings] = Future()
        self._there: Future[Findings] = Future()
        try:
            job, self._rest = halves(task.claim, task.context)
            if not self._rest:
                self._here.set_result(Findings())
        except Exception as error:  # such as a statement that cannot be sent to a worker
            job = None
            self._here.set_exception(error)
        if job is None:
            self._there.set_result(Findings())
        else:
            stack.callback(job.cancel)
            self._there = pool.submit(job.run)
            self._there.add_done_callback(lambda _: self._conclude())

    def do_the_rest(self) -> None:
        if not self._here.done():
            try:
                self._here.set_result(self._rest())
            except Exception as error:
                self._here.set_exception(error)
        self._conclude()

    def _conclude(self) -> None:
        with self._turn:
            if self.result.done() or not self._here.done():
                return
            if not self._here.exception():
                if not self._there.done():
                    return
                if self._there.cancelled() or isinstance(self._there.exception(), CancelledError):
                    return
            try:
                result = judge(
                    self._task.claim, lambda: self._here.result() | self._there.result(), self._task.replay
                )
                self._finished(result)
                self.result.set_result(result)
            except Exception as error:
                self.result.set_exception(error)
