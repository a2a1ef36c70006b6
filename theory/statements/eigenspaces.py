"""Quantities about the eigenspaces below a cut, and about the harmonics within one."""

from theory.terms.term import Notion

# (j, f, k): the least value of f that is not 0, over the whole numbers 0 ≤ j < k.
LEAST = Notion(
    "least that is not null",
    "min{#2 ≠ 0 : 0 ≤ #1 < #3}",
    r"\min\left\{#2 \ne 0 : 0 \le #1 < #3\right\}",
    binds=True,
)
# (d, k, i): at any one point x of S^d, the i-th of any orthonormal basis of the harmonics of degree k.
BASIS = Notion("basis harmonic", "Y_(#1, #2, #3)(x)", "Y_{#1, #2, #3}(x)")
# (i): any real numbers.
COEFFICIENT = Notion("coefficient", "c_@1", "c_{#1}")
