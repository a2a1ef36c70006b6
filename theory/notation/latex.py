"""Rewrite LaTeX, as parsed by pylatexenc, in plain notation.

Braces survive as brackets that the reader of the paper does not see, such as those round a fraction.
"""

import re
from collections.abc import Sequence
from functools import cache

from pylatexenc import latexwalker, macrospec
from pylatexenc.latexwalker import LatexNode

from theory.errors import InputError
from theory.terms.functions import SPELLINGS
from theory.terms.printing import GREEK

_FRACTIONS = ("frac", "dfrac", "tfrac", "cfrac", "nicefrac")
_BINOMIALS = ("binom", "dbinom", "tbinom")
_UPRIGHT = ("mathrm", "mathit", "operatorname", "text", "textrm", "mathop")
_INVISIBLE = (",", ";", ":", "!", " ", "\n", "quad", "qquad", "displaystyle", "textstyle")
_SYMBOLS = {
    **dict.fromkeys(_INVISIBLE, ""),
    **{name: name for name in SPELLINGS},
    **{prefix + name: letter for letter, name in GREEK.items() for prefix in ("", "var")},
    **{"eps": "ε", "cdotp": "*", "ell": "ell", "lbrack": "[", "rbrack": "]"},
    **{"cdot": "*", "times": "*", "ast": "*", "div": "/", "{": "(", "}": ")", "lbrace": "(", "rbrace": ")"},
    **{"lvert": "⟦", "rvert": "⟧", "vert": "|", "lfloor": "⌊", "rfloor": "⌋", "lceil": "⌈", "rceil": "⌉"},
}
_SIZED_BAR = re.compile(r"\\(left|right|[bB]igg?[lr])\s*(?:\||\\[lr]?vert(?![a-zA-Z]))")
_NUMBERING = re.compile(r"\\(?:label|tag)\s*\{[^{}]*\}|\\(?:nonumber|notag)(?![a-zA-Z])")
_SIZE = re.compile(r"\\(?:m?left|m?right|[bB]igg?[lr]?)(?![a-zA-Z])")


@cache
def _macros() -> macrospec.LatexContextDb:
    arguments = {**dict.fromkeys(_FRACTIONS + _BINOMIALS, "{{"), **dict.fromkeys(_UPRIGHT, "{"), "sqrt": "[{"}
    macros = macrospec.LatexContextDb()
    macros.add_context_category("formulas", [macrospec.MacroSpec(*item) for item in arguments.items()])
    macros.set_unknown_macro_spec(macrospec.MacroSpec(""))
    macros.set_unknown_environment_spec(macrospec.EnvironmentSpec(""))
    return macros


def to_plain(text: str) -> str:
    text = _SIZED_BAR.sub(lambda bar: "⟦" if bar[1] == "left" or bar[1].endswith("l") else "⟧", text)
    text = _NUMBERING.sub("", _SIZE.sub("", text)).replace("~", " ")
    text = re.sub(r"[\s.,]*\\\\[\s.,]*$", "", text)  # the end of a display's line
    walker = latexwalker.LatexWalker(text, _macros(), tolerant_parsing=False)
    try:
        nodes, _, _ = walker.get_latex_nodes()
    except latexwalker.LatexWalkerError:
        raise InputError("its LaTeX has an unmatched brace or lacks an argument") from None
    plain = _sequence(nodes).strip().rstrip(".,")  # the sentence's own punctuation
    if unclear := re.search(r"\^\s*\d[\d.]*\d|\d[eE][-+]\d", plain):
        raise InputError(f"{unclear[0]} is ambiguous in LaTeX: put the exponent in braces, as in 10^{{-12}}")
    # TeX raises or lowers a single character.
    return re.sub(r"([\^_])\s*(\d|[^\W\d_](?![a-zA-Z]))", r"\1\2 ", plain)


def _sequence(nodes: Sequence[LatexNode]) -> str:
    for index, node in enumerate(nodes):
        if isinstance(node, latexwalker.LatexMacroNode) and node.macroname in ("over", "choose"):
            top, bottom = _sequence(nodes[:index]), _sequence(nodes[index + 1 :])
            return f"{{({top})/({bottom})}}" if node.macroname == "over" else f"binomial({top},{bottom})"
    return "".join(map(_node, nodes))


def _node(node: LatexNode) -> str:
    if isinstance(node, latexwalker.LatexCharsNode):
        return str(node.chars)
    if isinstance(node, latexwalker.LatexGroupNode):
        return "{" + _sequence(node.nodelist) + "}"
    if isinstance(node, latexwalker.LatexMathNode):
        return _sequence(node.nodelist).strip().rstrip(".,")
    if isinstance(node, latexwalker.LatexMacroNode):
        return f" {_macro(node)} "
    raise InputError("it has a LaTeX environment or comment: give the formula alone")


def _macro(node: latexwalker.LatexMacroNode) -> str:
    name = node.macroname
    arguments = [_argument(argument) for argument in node.nodeargd.argnlist] if node.nodeargd else []
    if name in (*_FRACTIONS, *_BINOMIALS, *_UPRIGHT, "sqrt") and not (arguments and arguments[-1].strip()):
        raise InputError(f"\\{name} lacks an argument")
    if name in _FRACTIONS:
        return "{{({})/({})}}".format(*arguments)
    if name in _BINOMIALS:
        return "{{binomial({},{})}}".format(*arguments)
    if name in _UPRIGHT:
        if not re.fullmatch(r"\s*\w+\s*", arguments[0]):
            raise InputError(f"\\{name} must hold a single name")
        return arguments[0]
    if name == "sqrt":
        order, radicand = arguments
        return f"{{root({radicand},{order})}}" if order else f"{{sqrt({radicand})}}"
    if name not in _SYMBOLS:
        raise InputError(f"the LaTeX command \\{name} is not understood")
    return _SYMBOLS[name]


def _argument(node: LatexNode | None) -> str:
    if node is None:
        return ""
    text = _sequence(node.nodelist) if isinstance(node, latexwalker.LatexGroupNode) else _node(node)
    depth = 0
    for character in text:
        depth += (character in "([") - (character in ")]")
        if depth < 0 or (depth == 0 and character == ","):
            break
    else:
        if depth == 0:
            return text
    raise InputError(f"the LaTeX argument {{{text.strip()}}} is not a formula by itself")
