from pathlib import Path
from typing import Annotated

import typer

from checks.commands.options import OutputOptions
from checks.output.documents import document, emit
from checks.output.formats import Table


def command(
    out: OutputOptions,
    results: Annotated[Path, typer.Argument(help="What verify or bound wrote with --format json.")],
) -> None:
    """Replay the proofs in saved results with the checker alone, and print what each establishes."""
    from checks.output.saved import load_verification
    from checks.run.recheck import recheck

    found = list(recheck(load_verification(results)))
    rows = [
        (each.claim, each.outcome, each.finding + "".join(f" (assumed: {name})" for name in each.assumed))
        for each in found
    ]
    replayed, failed = (sum(each.outcome == outcome for each in found) for outcome in ("replayed", "fails"))
    tally = f"Certificates: {replayed} replayed, {failed} failed."
    table = Table("", ("claim", "certificate", "statement") if rows else (), rows, [tally])
    emit(document("recheck", {"certificates": found}), [table], out.format, out.output)
    raise typer.Exit(1 if failed else 0)
