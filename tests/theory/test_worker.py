import ctypes
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
import sympy

import theory
from theory.errors import Disproved, InputError, OutOfTime, Unproved, WorkerDied
from theory.worker import in_worker

ROOT = Path(theory.__file__).parents[1]
ASK = "from theory.worker import in_worker\ndef ask(): print(in_worker(lambda x: 6 * x, 7, seconds=60))\n"
# One call into C, which holds the interpreter's lock for hours.
STUCK = """
import os, pathlib, sys
from theory.worker import in_worker
def stuck(path):
    pathlib.Path(path).write_text(f"{os.getpid()}\\n")
    sum(range(10**13))
try:
    in_worker(stuck, sys.argv[1], seconds=600)
except KeyboardInterrupt:
    pass
"""


def python(*arguments, **options):
    command = [sys.executable, "-W", "error", *map(str, arguments)]
    options = {"env": os.environ | {"PYTHONPATH": str(ROOT)}} | options
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    return done.stdout, done.stderr


def eventually(condition):
    for _ in range(1200):
        if condition():
            return True
        time.sleep(0.05)
    return False


def test_a_worker_is_another_process_and_is_used_again():
    assert os.getpid() != in_worker(os.getpid, seconds=60) == in_worker(os.getpid, seconds=60)


@pytest.mark.parametrize("endless", [lambda: sum(range(10**13)), lambda: time.sleep(10**6)])
def test_a_stuck_call_is_stopped_and_disturbs_no_other(endless, tmp_path):
    def patient(path):
        while not path.exists():
            time.sleep(0.01)
        return "done"

    with ThreadPoolExecutor() as threads:
        other = threads.submit(in_worker, patient, tmp_path / "go", seconds=600)
        try:
            with pytest.raises(OutOfTime, match=r"the clock stopped the work after 0\.2 s"):
                in_worker(endless, seconds=0.2)
        finally:
            (tmp_path / "go").touch()
    assert other.result() == "done"


def test_a_call_inside_a_worker_runs_there_and_keeps_its_limit():
    def outer():
        try:
            in_worker(sum, range(10**13), seconds=0.2)
        except OutOfTime:
            return in_worker(os.getpid, seconds=60) == os.getpid()

    assert in_worker(outer, seconds=600) is True


@pytest.mark.parametrize("error", [InputError("bad"), Unproved("open"), Disproved("false", {"k": 3})])
def test_exceptions_cross_intact(error):
    def fail():
        raise error

    with pytest.raises(type(error)) as raised:
        in_worker(fail, seconds=60)
    assert (raised.value.args, vars(raised.value)) == (error.args, vars(error))


def test_sympy_evaluates_nothing_on_the_way():
    n = sympy.Symbol("n", integer=True, positive=True)
    sides = sympy.floor(2**n / 6, evaluate=False), sympy.Add(1, 1, sympy.Max(n, 3), evaluate=False)
    for step in (sympy.Eq(*sides, evaluate=False), sympy.Le(1, 2, evaluate=False)):
        back = in_worker(lambda same: same, step, seconds=60)
        assert (back, sympy.srepr(back), hash(back)) == (step, sympy.srepr(step), hash(step))


@pytest.mark.parametrize(
    ("fatal", "cause"),
    [
        (lambda: ctypes.string_at(0), "segmentation fault"),
        (lambda: os.kill(os.getpid(), signal.SIGKILL), "want of memory"),
        (lambda: bytearray(2**60), "out of memory"),
    ],
)
def test_a_death_is_named_and_the_next_call_works(fatal, cause):
    with pytest.raises(WorkerDied, match=cause):
        in_worker(fatal, seconds=60)
    assert in_worker(abs, -1, seconds=60) == 1


def test_a_worker_never_loads_torch():
    with pytest.raises(ImportError, match="never loads torch"):
        in_worker(__import__, "torch", seconds=60)


def test_it_needs_no_main_guard_and_ends_quietly(tmp_path):
    (tmp_path / "script.py").write_text(ASK + "ask()")
    assert python(tmp_path / "script.py") == python("-", input=ASK + "ask()") == ("42\n", "")


@pytest.mark.parametrize("method", ["spawn", "fork"])
def test_it_works_in_a_daemonic_process(method, tmp_path):
    (tmp_path / "script.py").write_text(
        f"{ASK}if __name__ == '__main__':\n import multiprocessing\n ask()\n"
        f" child = multiprocessing.get_context('{method}').Process(target=ask, daemon=True)\n"
        " child.start(); child.join(); ask()"
    )
    assert python("-W", "ignore::DeprecationWarning", tmp_path / "script.py") == ("42\n" * 3, "")


def test_a_worker_imports_the_parents_copy(tmp_path):
    shutil.copytree(ROOT / "theory", tmp_path / "theory")
    code = f"import sys; sys.path.insert(0, {str(tmp_path)!r}); import theory.worker; del sys.path[0]\n"
    code += "print(theory.worker.in_worker(lambda: __import__('theory').__file__, seconds=60))"
    assert python("-c", code) == (f"{tmp_path / 'theory' / '__init__.py'}\n", "")


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a call into C outlives a killed parent")
@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_its_parent(blow, tmp_path):
    note = tmp_path / "pid"
    code = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)" + STUCK
    with subprocess.Popen([sys.executable, "-c", code, note], cwd=ROOT, stderr=subprocess.PIPE) as parent:
        assert eventually(lambda: note.exists() and note.read_text().endswith("\n"))
        worker = psutil.Process(int(note.read_text()))
        parent.send_signal(blow)
        assert parent.communicate(timeout=60)[1] == b""

    def is_gone():
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert eventually(is_gone)


def test_reading_into_sympy_is_limited(monkeypatch):
    monkeypatch.setattr("theory.symbolic.conversion._READING_SECONDS", 0.2)
    monkeypatch.setattr("theory.symbolic.conversion.to_sympy", lambda *_: sum(range(10**13)))
    with pytest.raises(InputError, match=r"cannot read the formula '1': .* the clock stopped"):
        theory.read_formula("1", {})
