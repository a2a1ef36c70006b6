import errno
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from checks.execution.batches import BatchRunner, compute_here
from checks.execution.context import Context
from checks.execution.fingerprint import code_digest
from checks.execution.settings import Settings
from checks.execution.store import Store
from numerics.circle.blocks import frozen_blocks


class Counting:
    """Computes batches, and is interrupted after ``limit`` of them."""

    def __init__(self, limit=None):
        self.done, self.limit = 0, limit

    def __call__(self, batches):
        for values in compute_here(batches):
            if self.done == self.limit:
                raise KeyboardInterrupt
            self.done += 1
            yield values


def sample(folder=None, compute=compute_here, *, sampler=frozen_blocks, seed=0, scope="a", case="b", width=8):
    runner = BatchRunner(compute, folder and Store(folder))
    context = Context(scope, 0.1, Settings(seed=seed), runner)
    return context.sample(case, sampler, trials=23, batch=4, width=width, max_degree=2)


def test_an_interrupted_run_goes_on_where_it_stopped(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        sample(tmp_path, Counting(limit=4))
    rest = Counting()
    assert np.array_equal(sample(tmp_path, rest), sample())
    assert rest.done == 2


@pytest.mark.parametrize("change", [{"seed": 1}, {"scope": "c"}, {"case": "c"}, {"width": 9}])
def test_whatever_determines_a_batch_is_in_its_key(tmp_path, change):
    first = sample(tmp_path)
    second = sample(tmp_path, **change)
    assert np.array_equal(second, sample(**change))
    assert not np.array_equal(first, second)


def test_other_code_does_not_reuse_entries(tmp_path, monkeypatch):
    sample(tmp_path)
    monkeypatch.setattr("checks.execution.fingerprint.code_digest", lambda: "another release")
    again = Counting()
    sample(tmp_path, again)
    assert again.done == 6


def test_a_users_function_is_never_stored(tmp_path):
    def scaled(factor):
        return lambda stream, trials, **_: factor * stream.uniform(trials)

    assert np.array_equal(sample(tmp_path, sampler=scaled(2)), 2 * sample(tmp_path, sampler=scaled(1)))


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:-1] + bytes([data[-1] ^ 1])]
)
def test_a_damaged_entry_is_reported_and_redone(tmp_path, caplog, damage):
    clean = sample(tmp_path)
    entry = min(tmp_path.iterdir())
    entry.write_bytes(damage(entry.read_bytes()))
    again = Counting()
    assert np.array_equal(sample(tmp_path, again), clean)
    assert again.done == 1
    assert f"{entry} is damaged" in caplog.text


def test_a_full_disk_leaves_only_whole_entries(tmp_path, monkeypatch):
    write = Path.write_bytes

    def fill_up(path, data):
        if len(list(tmp_path.iterdir())) < 3:
            return write(path, data)
        write(path, data[:50])
        raise OSError(errno.ENOSPC, "full")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space left"):
        patch.setattr(Path, "write_bytes", fill_up)
        sample(tmp_path)
    assert [path.suffix for path in tmp_path.iterdir()] == [".batch"] * 3
    assert np.array_equal(sample(tmp_path), sample())


def test_two_runs_share_a_store(tmp_path, caplog):
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(sample, [tmp_path, tmp_path])
    assert np.array_equal(first, second)
    assert len(list(tmp_path.iterdir())) == 6
    assert not caplog.text


def test_the_digest_covers_the_source_of_all_three_packages(monkeypatch):
    read = []
    monkeypatch.setattr(Path, "read_bytes", lambda path: read.append(path.parts[-3:-1]) or b"")
    code_digest.__wrapped__()
    assert {("theory", "kernels"), ("numerics", "runtime"), ("checks", "run")} <= set(read)
