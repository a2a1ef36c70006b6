"""A user's formula for eigenvalues as a claim."""

from checks.methods.eigenvalues import EIGENVALUES_HOLD, eigenvalue_twins
from checks.model.claim import Claim
from checks.own.claims import CONVENTION, SOURCE, blaming, chosen_kernel, whole_numbers
from theory.decisions.stated_eigenvalues import DIGITS
from theory.errors import InputError
from theory.kernels.kernel import Kernel
from theory.notation.formulas import read_term
from theory.spectra.spectrum import MOST_DEGREE, MOST_DIM
from theory.statements.kinds import Eigenvalues
from theory.statements.regions import where


def eigenvalue_claim(
    kernel: Kernel | str,
    formula: str,
    *,
    degrees: str | int,
    dim: str | int,
    digits: int | None = None,
    id: str = "eigenvalues",
    source: str = SOURCE,
) -> Claim:
    """μ_k is ``formula``, in k and d: exactly, or rounded to ``digits`` significant digits.

    ``degrees`` and ``dim`` are each a number, "all", or a domain such as "even in [2, inf)".
    """
    chosen = chosen_kernel(kernel)
    with blaming("formula"):
        stated = read_term(formula, ("k", "d"))
    if digits is not None and not 1 <= digits <= DIGITS:
        raise InputError(f"digits: it must be from 1 to {DIGITS}, not {digits}")
    region = where(
        k=whole_numbers("degrees", degrees, 0, MOST_DEGREE), d=whole_numbers("dim", dim, 1, MOST_DIM - 100)
    )
    return Claim(
        id=id,
        title=f"Eigenvalues of {chosen.name}",
        source=source,
        statement=Eigenvalues(chosen.term, stated, region, digits),
        methods=[EIGENVALUES_HOLD],
        twins=eigenvalue_twins,
        notes=[CONVENTION],
    )
