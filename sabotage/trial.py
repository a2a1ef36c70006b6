"""Verify claims in a copy of the three packages, in a process that has imported no other copy."""

import compileall
import importlib.util
import multiprocessing
import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from sabotage.fault import ROOT, Fault

T = TypeVar("T")
PACKAGES = ("theory", "numerics", "checks")
# Loaded once and inherited by every trial, most of which are shorter than these imports.
_LIBRARIES = ["torch", "torch._dynamo", "sympy", "scipy.stats", "hypothesis"]


@dataclass(frozen=True)
class Surprise:
    """A claim whose result is not the expected one."""

    claim: str
    crashed: bool
    description: str


def copy_packages(folder: Path) -> None:
    for package in PACKAGES:
        shutil.copytree(ROOT / package, folder / package, ignore=shutil.ignore_patterns("__pycache__"))
    compileall.compile_dir(folder, quiet=1)


def in_a_copy(clean: Path, fault: Fault | None, work: Callable[[], T]) -> T:
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_LIBRARIES)
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, context) as process:
        root = Path(shutil.copytree(clean, Path(folder).resolve() / "copy"))
        if fault is not None:
            fault.path(root).write_text(fault.planted(root), encoding="utf-8")
            Path(importlib.util.cache_from_source(str(fault.path(root)))).unlink(missing_ok=True)
        return process.submit(_from_the_copy, root, fault, work).result()


def _from_the_copy(root: Path, fault: Fault | None, work: Callable[[], T]) -> T:
    sys.path.insert(0, str(root))
    # A module that fails to import ends the run here: no claim gets the credit for that.
    for module in (*PACKAGES, *([fault.module] if fault else [])):
        if not Path(str(importlib.import_module(module).__file__)).is_relative_to(root):
            raise RuntimeError(f"{module} was not imported from the copy in {root}")
    return work()


def first_surprise(first: Sequence[str], *, rest: bool) -> Surprise | None:
    """Verify the claims ``first``, then with ``rest`` all others."""
    from checks.run.catalogue import builtin_claims
    from checks.run.runner import verify

    for claim in dict.fromkeys([*first, *(each.id for each in (builtin_claims() if rest else ()))]):
        result = verify(claim)[claim]
        if result.exit_status:
            found = "is an error" if result.verdict is None else f"is {result.verdict}, not {result.expected}"
            # The line of a crash starts with the exception's name.
            crashed = result.verdict is None and result.summary.partition(":")[0].isidentifier()
            return Surprise(claim, crashed, f"{claim} {found}: {result.summary}")
    return None
