"""What a release wrote opens, whole, in every later one. Add files to saved/, and never regenerate one."""

import json
from pathlib import Path

import pytest

from checks import load_verification
from checks.output.saved import as_document


def contains(new, old):
    if isinstance(old, dict):
        return all(key in new and contains(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(contains, new, old))
    return new == old


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).with_name("saved").glob("*.json")), ids=lambda p: p.name
)
def test_saved_results_open_whole(path):
    assert contains(as_document(load_verification(path)), json.loads(path.read_bytes()))
