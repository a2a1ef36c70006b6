"""A user's rate of decay as a claim."""

from dataclasses import replace

from checks.execution.context import Context
from checks.methods.proof import PROOF
from checks.model.claim import Claim
from checks.model.verdict import Verdict
from checks.own.claims import CONVENTION, SOURCE, blaming, chosen_kernel, whole_numbers
from theory.errors import InputError
from theory.kernels.kernel import Kernel
from theory.notation.formulas import read_term
from theory.spectra.spectrum import MOST_DEGREE, MOST_DIM
from theory.statements.kinds import Decay, Growth
from theory.statements.notions import mu
from theory.statements.regions import integers, where
from theory.terms.printing import ascii_text
from theory.terms.term import Name

_GROWTHS = {"Omega": Growth.AT_LEAST, "Theta": Growth.ORDER} | {str(growth): growth for growth in Growth}
_MOST_FIXED_DEGREES = 50


def decay_claim(
    kernel: Kernel | str,
    rate: str,
    *,
    relation: str,
    degrees: str | int,
    dim: str | int,
    variable: str = "k",
    id: str = "decay",
    source: str = SOURCE,
) -> Claim:
    """As ``variable`` (k or d) grows, μ_k is "O", "Omega" or "Theta" of ``rate``, or equivalent: "~".

    ``degrees`` is as for ``eigenvalue_claim``, and ``dim`` is a number or "all".
    """
    chosen = chosen_kernel(kernel)
    if relation not in _GROWTHS:
        raise InputError(f"relation: write O, Omega, Theta or ~, not {relation!r}")
    if variable not in ("k", "d"):
        raise InputError(f"variable: write k or d, not {variable!r}")
    with blaming("rate"):
        formula = read_term(rate, ("k", "d"))
    span, dims = whole_numbers("degrees", degrees, 0, MOST_DEGREE), whole_numbers("dim", dim, 1, MOST_DIM)
    if dims != integers(1) and (variable == "d" or not dims.is_point):
        raise InputError(f'dim: a rate in {variable} takes {"a number or " * (variable == "k")}"all"')
    if (fixed := span.whole_values()) is not None and (variable == "k" or fixed[_MOST_FIXED_DEGREES:]):
        raise InputError('degrees: they must run to infinity, as in "even in [2, inf)"')
    return Claim(
        id=id,
        title=f"Decay of the eigenvalues of {chosen.name}",
        source=source,
        statement=Decay(mu(chosen.term), _GROWTHS[relation], formula, variable, where(k=span, d=dims)),
        methods=[PROOF],
        twins=_twins,
        notes=[CONVENTION],
    )


def _twins(statement: Decay, context: Context) -> dict[str, Decay]:
    """A loose O or Ω stays true when it is sharpened a little, so it is sharpened until it is false."""
    if not PROOF(statement, context).verdict.passes:
        return {}
    side, x = -1 if statement.growth is Growth.AT_MOST else 1, Name(statement.variable)
    for power in (1, 4, 32, 10**6):
        factor = x if side * power == 1 else 1 / x if power == 1 else x ** (side * power)
        twin = replace(statement, rate=statement.rate * factor)
        if PROOF(twin, context).verdict is Verdict.REFUTED:
            return {f"the rate times {ascii_text(factor)}": twin}
    return {"Ω in place of O": replace(statement, growth=Growth.AT_LEAST)}  # the eigenvalues are 0
