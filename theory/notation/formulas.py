"""Read a formula as people type it: Python, plain mathematics, Unicode or LaTeX. Nothing is executed."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

from theory.errors import InputError
from theory.notation.limits import check_constants
from theory.notation.reading import Reader
from theory.notation.tokens import DEEPEST, canonical, check_depth, normalised, parse
from theory.terms.term import PI, E, Name, Term

LONGEST = 2000
_RELATION = re.compile(r"[=<>]+|[≤≥≲≈]|\\(?:[lg]eq?(?:slant)?|lesssim|approx|sim)(?![a-zA-Z])")
_CONSTANTS = {"pi": PI, "e": E}
_LEVELS_A_BRACKET = 5  # a sum, a sign, a product, a quotient or a power, and a function


def read_term(text: str, names: Collection[str] | Mapping[str, Term]) -> Term:
    """The formula as it was typed. ``names`` are its variables, or say what each name stands for.

    ``pi`` and ``e`` are known too. Raises InputError if the text is malformed, ambiguous or too large.
    """
    if not isinstance(text, str):
        raise InputError(f"a formula is given as text, such as {str(text)[:60]!r}")
    known = dict(names) if isinstance(names, Mapping) else {name: Name(name) for name in names}
    with reading(text):
        return _read(text, known | {name: value for name, value in _CONSTANTS.items() if name not in known})


@contextmanager
def reading(text: str) -> Iterator[None]:
    """Name the formula in a complaint."""
    try:
        yield
    except (InputError, RecursionError) as error:
        cause = str(error) if isinstance(error, InputError) else "it is nested too deeply"
        shown = "".join(c if c.isprintable() else " " for c in (text if len(text) <= 60 else text[:57] + "…"))
        raise InputError(f"cannot read the formula '{shown}': {' '.join(cause.split())}") from None


def _read(text: str, names: Mapping[str, Term]) -> Term:
    if len(text) > LONGEST:
        raise InputError(f"it is longer than {LONGEST:,} characters")
    if not text.strip():
        raise InputError("it is empty")
    if relation := _RELATION.search(text):
        raise InputError(f"give the formula alone, without {relation[0]} and its other side")
    check_depth(text)
    is_latex = any(character in text for character in "\\{$")
    text = normalised(text)
    if is_latex:
        from theory.notation.latex import to_plain

        text = to_plain(text)
    formula = Reader(text, {canonical(name): value for name, value in names.items()}).sum(parse(text, names))
    if formula.depth > _LEVELS_A_BRACKET * (DEEPEST + 1):
        raise InputError("it is nested too deeply")
    check_constants(formula)
    return formula
