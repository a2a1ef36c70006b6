"""Claims from a user's text. Each argument has the name that its key has in a claim file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import sympy
from sympy import Expr, oo

from checks.execution.context import Context
from checks.methods import decay
from checks.methods.untyped_proof import Proof
from checks.model.untyped import UntypedClaim as Claim
from checks.model.verdict import Verdict
from checks.own.eigenvalues import StatedEigenvalues, branches, eigenvalue_twins, eigenvalues_hold
from checks.own.table import DIGITS
from theory.errors import InputError, Unproved
from theory.exact.general_term import Branch
from theory.kernels.kernel import Kernel, named_kernel
from theory.proofs.derivation import Derivation
from theory.proofs.sympy_terms import read_formula
from theory.relations.conditions import requirement
from theory.relations.domains import Domain, describe, read_domain
from theory.relations.statements import read_as_written
from theory.spectra.spectrum import MOST_DEGREE, MOST_DIM
from theory.symbols import d, k

SOURCE = "yours"

_CONVENTION = "μ_k is the eigenvalue on degree k of S^d in R^(d+1), under the probability measure."
_RELATIONS = {"O": "O", "Omega": "Ω", "Ω": "Ω", "Theta": "Θ", "Θ": "Θ", "~": "~"}
_TYPESET = {
    "O": r"= O\left({}\right)",
    "Ω": r"= \Omega\left({}\right)",
    "Θ": r"= \Theta\left({}\right)",
    "~": r"\sim {}",
}
_MOST_FIXED_DEGREES = 50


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
) -> Claim[decay.Decay]:
    """As ``variable`` (k or d) grows, μ_k is "O", "Omega" or "Theta" of ``rate``, or equivalent: "~".

    ``degrees`` is as for ``eigenvalue_claim``, and ``dim`` is a number or "all".
    """
    chosen = _kernel(kernel)
    if relation not in _RELATIONS:
        raise InputError(f"relation: write O, Omega, Theta or ~, not {relation!r}")
    if variable not in ("k", "d"):
        raise InputError(f"variable: write k or d, not {variable!r}")
    with blaming("rate"):
        expression = read_formula(rate, {"k": k, "d": d})
    span, dims = _whole_numbers("degrees", degrees, 0, MOST_DEGREE), _whole_numbers("dim", dim, 1, MOST_DIM)
    if dims != read_domain("integer in [1, inf)") and (variable == "d" or dims.size > 1):
        raise InputError(f'dim: a rate in {variable} takes {"a number or " * (variable == "k")}"all"')
    if span.bounded and (variable == "k" or span.size > _MOST_FIXED_DEGREES):
        raise InputError('degrees: they must run to infinity, as in "even in [2, inf)"')
    rates = branches(expression, span)
    if span.bounded:
        rates = tuple(
            Branch(each, expression, alone=True) for each in range(span.low, span.high + 1, span.step)
        )
    sign = _RELATIONS[relation]
    statement = decay.Decay(
        chosen.expression,
        k if variable == "k" else d,
        decay.Relation(sign),
        rates,
        int(dims.low) if dims.size == 1 else None,
    )
    growth = f"~ {expression}" if sign == "~" else f"= {sign}({expression})"
    return Claim(
        id=id,
        title=f"Decay of the eigenvalues of {chosen.name}",
        text=f"{chosen.name} has μ_k {growth} as {variable} → ∞, for {describe({k: span, d: dims})}",
        latex=r"\mu_k " + _TYPESET[sign].format(sympy.latex(expression)),
        source=source,
        statement=statement,
        methods=[_DECAY],
        twins=_decay_twins,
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


def _prove_decay(derivation: Derivation, statement: decay.Decay) -> str:
    if statement.kernel is None:
        raise Unproved("this kernel has no closed form, and no table can settle a limit")
    return decay.prove_decay(derivation, statement)


_DECAY = Proof(_prove_decay)


def _decay_twins(statement: decay.Decay, context: Context) -> dict[str, decay.Decay]:
    """A loose O or Ω stays true when it is sharpened a little, so it is sharpened until it is false."""
    if not _DECAY(statement, context).verdict.passes:
        return {}
    side = -1 if statement.relation is decay.Relation.AT_MOST else 1
    for power in (1, 4, 32, 10**6):
        factor: Expr = statement.variable ** (side * power)
        twin = replace(
            statement, rates=tuple(replace(r, expression=r.expression * factor) for r in statement.rates)
        )
        if _DECAY(twin, context).verdict is Verdict.REFUTED:
            return {f"the rate times {factor}": twin}
    return {"Ω in place of O": replace(statement, relation=decay.Relation.AT_LEAST)}  # the eigenvalues are 0
