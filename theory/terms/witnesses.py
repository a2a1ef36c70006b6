"""Values as a counterexample shows them: with no digit that is not known."""

import re

from flint import fmpq

from theory.terms.decimals import decimal
from theory.terms.values import Value

_LONGEST_EXACT = 20


def shown(value: Value, digits: int = 8) -> str:
    """A short rational is written exactly. A ball about 0 is only a bound."""
    if isinstance(value, fmpq) and value.height_bits() < 70 and len(str(value)) <= _LONGEST_EXACT:
        rounded = decimal(value, _LONGEST_EXACT)
        return rounded.value if value.q > 1 and rounded.radius == "0" else str(value)
    return _rounded(value, digits)


def _rounded(value: Value, digits: int) -> str:
    if not isinstance(value, fmpq) and not value.is_finite():
        return "unknown"
    rounded = decimal(value, digits)
    return f"0 ± {rounded.radius}" if rounded.is_bound else rounded.value


def _without_zeros(digits: str) -> str:
    return re.sub(r"\.?0*(?=e|$)", "", digits) if "." in digits else digits


def told_apart(left: Value, right: Value) -> tuple[str, str]:
    """With as many digits as it takes to see a difference, up to 64."""
    for digits in (8, 16, 32, 64):
        if len({_without_zeros(_rounded(value, digits)) for value in (left, right)}) > 1:
            return shown(left, digits), shown(right, digits)
    return shown(left), shown(right)
