"""The list of faults must keep up with the code and the claims. Running them is ``python -m sabotage``."""

import ast
import importlib
from pathlib import Path

from checks.execution.settings import Budget
from checks.run.catalogue import builtin_claims

ROOT = Path(__file__).parent.parent


def test_every_fault_matches_once_and_names_quick_claims(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    lists = (
        importlib.import_module(f"sabotage.in_{package}") for package in ("theory", "numerics", "search")
    )
    faults = [fault for module in lists for fault in module.FAULTS]
    quick = {claim.id for claim in builtin_claims() if claim.budget == Budget.QUICK}
    assert len({fault.name for fault in faults}) == len(faults) >= 40
    for fault in faults:
        original = fault.path(ROOT).read_text(encoding="utf-8")
        assert fault.old != fault.new and original.count(fault.old) == 1, fault.name
        ast.parse(fault.planted(ROOT))
        assert set(fault.likely.split()) <= quick, fault.name
