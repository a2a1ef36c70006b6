"""Batches on dask.distributed. Their streams are fixed beforehand, so who computes them changes nothing."""

import logging
import os
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from checks.execution.batches import Batch, Compute, compute_here
from checks.execution.fingerprint import code_digest
from checks.execution.settings import Settings
from theory.errors import InputError

if TYPE_CHECKING:
    from distributed import Client

_CONNECT_SECONDS = 10
# A terminal sends Ctrl-C to the workers too. They leave it to this process, which then closes them.
_IGNORE_INTERRUPT = "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN)"


@contextmanager
def cluster(settings: Settings) -> Iterator[Compute]:
    if settings.workers is None and settings.scheduler is None:
        yield compute_here
        return
    try:
        from distributed import Client, LocalCluster
    except ImportError:
        raise InputError(
            '--workers and --scheduler need dask: install with pip install ".[cluster]"'
        ) from None

    with ExitStack() as stack:
        address = settings.scheduler
        if settings.workers is not None:
            threads = str(max(1, (os.cpu_count() or 1) // settings.workers))
            local = LocalCluster(
                n_workers=settings.workers,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address=None,
                memory_limit=None,
                preload=[_IGNORE_INTERRUPT],
                silence_logs=logging.CRITICAL,
                env={"OMP_NUM_THREADS": threads, "MKL_NUM_THREADS": threads},
            )
            address = stack.enter_context(local)
        try:
            client = stack.enter_context(Client(address, timeout=_CONNECT_SECONDS, set_as_default=False))
            client.wait_for_workers(1, timeout=6 * _CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot use the scheduler {settings.scheduler}: {error}") from None
        yield partial(_compute_on, client)


def _compute_on(client: "Client", batches: Sequence[Batch]) -> Iterator[np.ndarray]:
    digest = code_digest()
    futures = deque(
        client.submit(_compute_checked, batch, digest, pure=False, priority=-order)
        for order, batch in enumerate(batches)
    )
    while futures:
        yield futures.popleft().result()


def _compute_checked(batch: Batch, digest: str) -> np.ndarray:
    if code_digest() != digest:
        raise OSError("a worker runs another version of ntk-checks or its libraries: install the same ones")
    return batch.compute()
