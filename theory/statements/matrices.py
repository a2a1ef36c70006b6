"""Real matrices of any size, and gradient descent on a linear model. None of these terms is a number."""

import re
from functools import partial, reduce

from theory.terms.printing import latex, text
from theory.terms.term import Name, Notion, Operand, Term, is_a


def _symbol(word: Term, *, in_latex: bool) -> str:
    stem = word.label.removesuffix("_plus")
    return (latex if in_latex else text)(Name(stem)) + ("^{+}" if in_latex else "⁺") * (stem != word.label)


def _raised(mark: str, brackets: str, inner: Term) -> str:
    return ("#1" if is_a(inner, MATRIX) else brackets) + mark


def _postfix(name: str, in_text: str, in_latex: str) -> Notion:
    def typeset(inner: Term) -> str:
        return "{" + _raised("}" + in_latex, r"\left(#1\right)", inner)

    return Notion(name, partial(_raised, in_text, "(#1)"), typeset)


# (word): any matrix, of the size that a hypothesis gives it.
MATRIX = Notion("matrix", partial(_symbol, in_latex=False), partial(_symbol, in_latex=True))
IDENTITY = Notion("identity matrix", "I_@1", "I_{#1}")
PLUS = Notion("matrix sum", "#1 + #2", "#1 + #2", loose=True)
MINUS = Notion("matrix difference", "#1 − &2", "#1 - &2", loose=True)
TIMES = Notion("matrix product", "&1 &2", r"&1 \, &2")
SCALED = Notion("scaled matrix", "@1 &2", r"&1 \, &2")
TRANSPOSE, INVERSE = _postfix("transpose", "ᵀ", r"^{\top}"), _postfix("inverse matrix", "⁻¹", "^{-1}")
# (T, η, J, y, n): the weights after T steps of size η down the loss ‖y − Jw‖²/2n, from w = 0.
DESCENT = Notion(
    "gradient descent",
    "descent_@1[‖#4 − &3 w‖²/(2·@5), step #2]",
    r"\operatorname{descent}_{#1}\left[\frac{\left\|#4 - &3 w\right\|^2}{2 \cdot @5}, \text{step } #2\right]",
)

# Facts. Each also says that its matrices exist.
SHAPE = Notion("shape", "#1 is @2 × @3", r"#1 \in \mathbb{R}^{@2 \times @3}")
INVERTIBLE = Notion("invertible", "#1 is invertible", r"#1 \text{ is invertible}")
SAME = Notion("equal matrices", "#1 = #2", "#1 = #2")

# Which arguments are matrices, and which are not.
_MAKE_MATRICES = {MATRIX: "-", IDENTITY: "-", SCALED: "-M", TRANSPOSE: "M", INVERSE: "M", DESCENT: "--MM-"}
_MAKE_MATRICES |= dict.fromkeys((PLUS, MINUS, TIMES), "MM")
_PLACES = _MAKE_MATRICES | {SHAPE: "M--", INVERTIBLE: "M", SAME: "MM"}


def misplaces_matrix(value: Term) -> bool:
    """It takes a matrix for a number or a number for a matrix, or is a matrix whose name is no letter."""
    if is_a(value, MATRIX) and not re.fullmatch("[A-Za-zΑ-Ωα-ω]⁺?", text(value)):
        return True
    found = "".join("M" if part.label in _MAKE_MATRICES else "-" for part in value.args)
    return found != _PLACES.get(value.label, "-" * len(found))


def times(*factors: Term) -> Term:
    return reduce(TIMES, factors)


def over(matrix: Term, divisor: Operand) -> Term:
    return SCALED(Term("mul", 1, Term("inv", divisor)), matrix)


A, C, G, H, J, P, v, y = map(MATRIX, "ACGHJPvy")
Phi, Phi_plus, Lambda = map(MATRIX, ("Phi", "Phi_plus", "Lambda"))
