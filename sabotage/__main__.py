"""Plant each fault in a copy of the code.

The built-in claims must notice one in theory or numerics, at the quick budget. One in the search for proofs
must never get a false statement proved.
"""

import argparse
import sys
import tempfile
import textwrap
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from sabotage import in_numerics, in_search, in_theory
from sabotage.false_proofs import tally
from sabotage.fault import Fault
from sabotage.trial import copy_packages, first_surprise, in_a_copy


def _all_noticed(clean: Path, faults: Sequence[Fault], *, rest: bool) -> bool:
    noticed = []
    for fault in faults:
        surprise = in_a_copy(clean, fault, partial(first_surprise, fault.likely.split(), rest=rest))
        line = textwrap.shorten(surprise.description, 120, placeholder=" …") if surprise else "SURVIVED"
        print(f"{fault.name:<30} {line}", flush=True)
        noticed += [surprise] if surprise else []
    if control := in_a_copy(
        clean, None, partial(first_surprise, [each.claim for each in noticed], rest=False)
    ):
        print(f"The run is void. With no fault planted, {control.description}")
        return False
    crashes = sum(each.crashed for each in noticed)
    print(f"{len(noticed)} of {len(faults)} faults noticed, {crashes} of them by a crash.")
    print("With no fault planted those claims are as expected.")
    return len(noticed) == len(faults)


def _none_proves_a_falsehood(clean: Path, faults: Sequence[Fault]) -> bool:
    control, made = in_a_copy(clean, None, tally), 0
    if control.made or control.lost:
        print(f"The run is void. With no fault planted: {control}")
        return False
    for fault in faults:
        found = in_a_copy(clean, fault, tally)
        falsehoods = f"PROVES {'; '.join(found.made)}" if found.made else "makes none"
        print(f"{fault.name:<30} costs {found.lost} of {found.true} proofs, and {falsehoods}", flush=True)
        made += len(found.made)
    print(
        f"{len(faults)} faults in the search, each tried on {control.false} false statements: {made} proved."
    )
    return not made


def main() -> int:
    lists = ([*in_theory.FAULTS, *in_numerics.FAULTS], in_search.FAULTS)
    names = [fault.name for faults in lists for fault in faults]
    parser = argparse.ArgumentParser(prog="python -m sabotage", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(names))
    parser.add_argument("--likely", action="store_true", help="try only the claims that a fault names")
    arguments = parser.parse_args()
    if unknown := sorted(set(arguments.names) - set(names)):
        parser.error(f"no fault is called {', '.join(unknown)}")
    visible, searching = ([f for f in faults if f.name in (arguments.names or names)] for faults in lists)

    with tempfile.TemporaryDirectory() as folder:
        clean = Path(folder)
        copy_packages(clean)
        noticed = not visible or _all_noticed(clean, visible, rest=not arguments.likely)
        harmless = not searching or _none_proves_a_falsehood(clean, searching)
    return int(not (noticed and harmless))


if __name__ == "__main__":
    sys.exit(main())
