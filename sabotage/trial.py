"""Verify claims in a copy of the three packages, in a process that has imported no other copy."""

import compileall
import importlib.util
import multiprocessing
import shutil
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from sabotage.fault import ROOT, Fault

PACKAGES = ("theory", "numerics", "checks")
# Loaded once and inherited by every trial, most of which are shorter than these imports.
_LIBRARIES = ["torch", "torch._dynamo", "sympy", "scipy.stats", "hypothesis"]


@dataclass(frozen=True)
class Surprise:
    """A claim whose result is not the expected one."""

    claim: str
    crashed: bool
    description: str


@dataclass(frozen=True)
class Outcome:
    surprise: Surprise | None
    cpu_seconds: float


def copy_packages(folder: Path) -> None:
    for package in PACKAGES:
        shutil.copytree(ROOT / package, folder / package, ignore=shutil.ignore_patterns("__pycache__"))
    compileall.compile_dir(folder, quiet=1)


def trial(clean: Path, fault: Fault | None, first: Sequence[str], *, rest: bool) -> Outcome:
    """Verify the claims ``first``, then with ``rest`` all others, and stop at the first surprise."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_LIBRARIES)
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, context) as process:
        root = Path(shutil.copytree(clean, Path(folder).resolve() / "copy"))
        if fault is not None:
            fault.path(root).write_text(fault.planted(root), encoding="utf-8")
            Path(importlib.util.cache_from_source(str(fault.path(root)))).unlink(missing_ok=True)
        return process.submit(_verify, root, fault, first, rest).result()


def _verify(root: Path, fault: Fault | None, first: Sequence[str], rest: bool) -> Outcome:
    sys.path.insert(0, str(root))
    # A module that fails to import ends the run here: no claim gets the credit for that.
    for module in (*PACKAGES, *([fault.module] if fault else [])):
        if not Path(str(importlib.import_module(module).__file__)).is_relative_to(root):
            raise RuntimeError(f"{module} was not imported from the copy in {root}")

    from checks.run.catalogue import builtin_claims
    from checks.run.runner import verify

    for claim in dict.fromkeys([*first, *(each.id for each in (builtin_claims() if rest else ()))]):
        result = verify(claim)[claim]
        if result.exit_status:
            found = "crashes" if result.verdict is None else f"is {result.verdict}, not {result.expected}"
            surprise = Surprise(claim, result.verdict is None, f"{claim} {found}: {result.summary}")
            return Outcome(surprise, time.process_time())
    return Outcome(None, time.process_time())
