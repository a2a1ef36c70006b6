"""Read a claim file. docs/claim-files.md defines the format, and a valid file keeps its meaning for ever."""

import re
import tomllib
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache, partial, wraps
from pathlib import Path
from typing import Any

from checks.commands.kernel_options import KernelOptions
from checks.execution.context import Context
from checks.methods.proof import Proof
from checks.model.evidence import Evidence
from checks.model.untyped import UntypedClaim as Claim
from checks.model.untyped import UntypedMethod as Method
from checks.own.bounds import bound_claim
from checks.own.claims import blaming, decay_claim, eigenvalue_claim, relation_claim
from checks.own.fields import Fields
from checks.tails.statistics import MEANINGS, named_statistic
from theory.errors import InputError
from theory.kernels.kernel import Kernel

FORMAT = 1
MOST_BYTES = 2**20
MOST_CLAIMS = 1000

_KERNEL_KEYS = ("name", "formula", "depth", "activation", "weight_std", "bias_std", "slope", "frozen")
_WORDS = ("kind", "kernel", "name", "activation", "frozen", "statistic")
_RANGES = {"samples": "n", "width": "m", "max_degree": "K"}


def load_claims(path: str | Path) -> list[Claim]:
    """The claims of a TOML file. An InputError names the file, the claim and the key."""
    with blaming(str(path)):
        text = _read(Path(path))
    return list(_claims(text, str(path)))


@lru_cache(maxsize=4)  # pytest asks once for each claim
def _claims(text: str, path: str) -> tuple[Claim, ...]:
    with blaming(path):
        file = _in_any_case(Fields(_parse(text)))
        if "format" not in file:
            raise file.error("format", f"this key is missing; begin the file with format = {FORMAT}")
        if file.integer("format") != FORMAT:
            raise file.error("format", f"this version reads format {FORMAT}, not {file.integer('format')}")
        file.allow(("format", "source", "kernel", "claim"))
        source = file.text("source") if "source" in file else Path(path).name
        kernel = _kernel(file) if "kernel" in file else None
        tables = file.values.get("claim")
        if not (isinstance(tables, list) and tables and all(isinstance(table, dict) for table in tables)):
            raise file.error("claim", "begin each claim with the line [[claim]]")
        if len(tables) > MOST_CLAIMS:
            raise file.error("claim", f"a file holds at most {MOST_CLAIMS:,} claims")

    claims: dict[str, Claim] = {}
    for number, table in enumerate(tables, 1):
        with blaming(f"{path}: claim {number}"):
            fields = _in_any_case(Fields(table))
            id = fields.text("id")
            if not re.fullmatch(r"\w[\w.-]{0,79}", id):
                raise fields.error("id", "use up to 80 letters, digits, dots, hyphens and underscores")
            if id in claims:
                raise fields.error("id", f"an earlier claim is also called {id}")
        place = f"{path}: claim {id!r}"
        with blaming(place):
            claim = _claim(fields, kernel)
            claims[id] = replace(
                claim,
                id=id,
                title=fields.text("title") if "title" in fields else claim.title,
                source=fields.text("source") if "source" in fields else source,
                methods=[
                    each if isinstance(each, Proof) else wraps(each)(partial(_run, place, each))
                    for each in claim.methods
                ],
            )
    return tuple(claims.values())


def _run(place: str, method: Method, statement: object, context: Context) -> Evidence:
    """Some limits, such as that on work, are only met when a claim runs."""
    with blaming(place):
        return method(statement, context)


def _read(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
        if len(content) <= MOST_BYTES:
            return content.decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError("it is not UTF-8 text, as TOML must be") from None
    raise InputError("it is larger than 1 MiB")


def _parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text, parse_float=Decimal)
    except (ValueError, ArithmeticError, RecursionError) as error:
        hint = "; put LaTeX in 'single quotes'" if "'\\'" in str(error) or "hex" in str(error) else ""
        if not hint and re.search(r"(?m)^[^#'\"\n]*[“”‘’\xa0]", text):
            hint = "; it has curly quotes or no-break spaces, which TOML does not take for plain ones"
        raise InputError(f"it is not valid TOML: {error}{hint}") from None


def _in_any_case(fields: Fields) -> Fields:
    """Keys, and the values that are our own words, in lower case. Formulas and ids keep theirs."""
    values: dict[str, Any] = {}
    for written, value in fields.values.items():
        key = written.lower()
        if key in values:
            raise fields.error(written, "this key is given twice, in different letter case")
        values[key] = value.lower() if key in _WORDS and isinstance(value, str) else value
    return replace(fields, values=values)


def _claim(fields: Fields, default: Kernel | None) -> Claim:
    kind = fields.text("kind")
    if kind not in _KINDS:
        raise fields.error("kind", f"write one of {', '.join(_KINDS)}, not {kind!r}")
    build, keys = _KINDS[kind]
    fields.allow(("id", "kind", "title", "source", *keys))
    return build(fields, _kernel(fields) if "kernel" in fields else default)


def _kernel(fields: Fields) -> Kernel:
    if isinstance(fields.values["kernel"], str):
        given = {"name": fields.text("kernel")}
    else:
        table = _in_any_case(fields.table("kernel"))
        table.allow(_KERNEL_KEYS)
        if "name" not in table and "formula" not in table:
            raise fields.error("kernel", "it needs a name or a formula")
        given = {
            key: str(table.integer(key)) if key == "depth" else table.formula(key) for key in table.values
        }
    try:
        return KernelOptions(given.pop("name", None), **given).kernel()
    except InputError as error:
        as_keys = re.sub(r"--(\w+)-?(std)?", lambda flag: "_".join(filter(None, flag.groups())), str(error))
        raise fields.error("kernel", as_keys) from None


def _required(kernel: Kernel | None) -> Kernel:
    if kernel is None:
        raise InputError("kernel: this key is missing; give it in the claim, or at the top of the file")
    return kernel


def _eigenvalues(fields: Fields, kernel: Kernel | None) -> Claim:
    return eigenvalue_claim(
        _required(kernel),
        fields.formula("formula"),
        degrees=fields.domain("degrees"),
        dim=fields.domain("dim"),
        digits=fields.integer("digits") if "digits" in fields else None,
    )


def _decay(fields: Fields, kernel: Kernel | None) -> Claim:
    return decay_claim(
        _required(kernel),
        fields.formula("rate"),
        relation=fields.text("relation"),
        degrees=fields.domain("degrees"),
        dim=fields.domain("dim"),
        variable=fields.text("variable") if "variable" in fields else "k",
    )


def _relation(fields: Fields, _: Kernel | None) -> Claim:
    where = fields.table("where") if "where" in fields else Fields({})
    claim = relation_claim(fields.text("statement"), where={name: where.text(name) for name in where.values})
    found = "identity" if claim.statement.is_identity else "inequality"
    if found != fields.text("kind"):
        raise fields.error("statement", f"it is an {found}, but kind says otherwise")
    return claim


def _bound(fields: Fields, kernel: Kernel | None) -> Claim:
    name = fields.text("statistic")
    with blaming("statistic" if name not in MEANINGS or "dim" not in fields else "dim"):
        dim = fields.integer("dim") if "dim" in fields else 1
        statistic = named_statistic(name, kernel=kernel or "relu-ntk", dim=dim)
    if ("tail" in fields) == ("error" in fields):
        raise fields.error("tail", "give either this key or error")
    # The options are added one at a time, so that a complaint can name its key.
    options: dict[str, Any] = {"ranges": {}}
    for key in (key for key in _BOUND_KEYS if key in fields):
        if key in _RANGES:
            options["ranges"][_RANGES[key]] = fields.whole_ends(key)
        else:
            read = (
                fields.integer
                if key == "trials"
                else fields.ends
                if key in ("eps", "delta")
                else fields.formula
            )
            options[key] = read(key)
        with blaming(key):
            claim = bound_claim(statistic, **options)
    return claim


_BOUND_KEYS = ("tail", "error", *_RANGES, "eps", "delta", "trials")
_KINDS: dict[str, tuple[Callable[[Fields, Kernel | None], Claim], tuple[str, ...]]] = {
    "eigenvalues": (_eigenvalues, ("kernel", "formula", "degrees", "dim", "digits")),
    "decay": (_decay, ("kernel", "rate", "relation", "variable", "degrees", "dim")),
    "identity": (_relation, ("statement", "where")),
    "inequality": (_relation, ("statement", "where")),
    "bound": (_bound, ("statistic", "kernel", "dim", *_BOUND_KEYS)),
}
