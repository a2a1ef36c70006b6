"""Claims from a user's text. Each argument has the name that its key has in a claim file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import sympy
from sympy import oo

from checks.model.untyped import UntypedClaim as Claim
from checks.own.eigenvalues import StatedEigenvalues, eigenvalue_twins, eigenvalues_hold
from checks.own.table import DIGITS
from theory.errors import InputError
from theory.kernels.kernel import Kernel, named_kernel
from theory.relations.conditions import requirement
from theory.relations.domains import Domain, read_domain
from theory.relations.statements import read_as_written
from theory.spectra.spectrum import MOST_DEGREE, MOST_DIM
from theory.symbols import d, k

SOURCE = "yours"

_CONVENTION = "μ_k is the eigenvalue on degree k of S^d in R^(d+1), under the probability measure."


@contextmanager
def blaming(place: str) -> Iterator[None]:
    """Say where bad input was found."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def eigenvalue_claim(
    kernel: Kernel | str,
    formula: str,
    *,
    degrees: str | int,
    dim: str | int,
    digits: int | None = None,
    id: str = "eigenvalues",
    source: str = SOURCE,
) -> Claim[StatedEigenvalues]:
    """μ_k is ``formula``, in k and d: exactly, or rounded to ``digits`` significant digits.

    ``degrees`` and ``dim`` are each a number, "all", or a domain such as "even in [2, inf)".
    """
    chosen = _kernel(kernel)
    with blaming("formula"):
        written = read_as_written(formula, {"k": k, "d": d})
    if digits is not None and not 1 <= digits <= DIGITS:
        raise InputError(f"digits: it must be from 1 to {DIGITS}, not {digits}")
    statement = StatedEigenvalues(
        chosen,
        written.expression,
        tuple(map(requirement, written.applications)),
        _whole_numbers("degrees", degrees, 0, MOST_DEGREE),
        _whole_numbers("dim", dim, 1, MOST_DIM - 100),
        digits,
    )
    rounded = f" to {digits} digits" if digits else ""
    return Claim(
        id=id,
        title=f"Eigenvalues of {chosen.name}",
        text=f"{chosen.name} has μ_k = {written.expression}{rounded} for {statement.range}",
        latex=r"\mu_k " + (r"\approx " if digits else "= ") + sympy.latex(written.expression),
        source=source,
        statement=statement,
        methods=[eigenvalues_hold],
        twins=eigenvalue_twins,
        notes=[_CONVENTION],
    )


def _kernel(kernel: Kernel | str) -> Kernel:
    with blaming("kernel"):
        return named_kernel(kernel) if isinstance(kernel, str) else kernel


def _whole_numbers(key: str, given: str | int, least: int, most: int) -> Domain:
    """A parity alone means all such numbers from the least."""
    with blaming(key):
        text = "integer" if str(given).lower() == "all" else str(given)
        is_number = not isinstance(given, str) or text.isdecimal()
        domain = read_domain(f"integer in [{text}, {text}]" if is_number else text)
        if not domain.step:
            raise InputError("it takes whole numbers: write integer, even or odd")
        if (domain.low, domain.high) == (-oo, oo):
            domain = replace(domain, low=sympy.Integer(least), open_low=False).integers(
                domain.step, domain.residue
            )
        if not least <= domain.low <= most:
            raise InputError(f"it must start between {least} and {most:,}, not at {domain.low}")
    return domain
