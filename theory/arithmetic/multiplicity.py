"""How many spherical harmonics there are of each degree."""

from flint import fmpz

from theory.errors import InputError


def multiplicity(dim: int, degree: int) -> int:
    """N(d, k): the forms of degree k in d + 1 variables, less those of degree k − 2."""
    if dim < 1 or degree < 0:
        raise InputError(f"a multiplicity needs dim ≥ 1 and degree ≥ 0, not {dim} and {degree}")
    fewer = fmpz.bin_uiui(degree + dim - 2, dim) if degree >= 2 else 0
    return int(fmpz.bin_uiui(degree + dim, dim) - fewer)
