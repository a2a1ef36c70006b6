"""LaTeX as MathML, which browsers typeset with no script or download."""

import html
import re
from functools import lru_cache
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

# The LaTeX may be a user's, so only these reach the page, and all text is escaped.
_TAGS = frozenset(
    [
        "math",
        "mrow",
        "mi",
        "mn",
        "mo",
        "mtext",
        "mspace",
        "mfrac",
        "msqrt",
        "mroot",
        "msub",
        "msup",
        "msubsup",
        "munder",
        "mover",
        "munderover",
        "mtable",
        "mtr",
        "mtd",
        "mstyle",
        "mpadded",
    ]
)
_ATTRIBUTES = frozenset(
    [
        "display",
        "displaystyle",
        "scriptlevel",
        "mathvariant",
        "stretchy",
        "fence",
        "form",
        "accent",
        "linethickness",
        "columnalign",
        "movablelimits",
        "width",
        "lspace",
        "rspace",
        "minsize",
        "maxsize",
    ]
)


@lru_cache(maxsize=4096)  # claims share the steps that derive a kernel
def typeset(latex: str, plain: str) -> Markup:
    """The formula, or ``plain`` if the LaTeX cannot be read."""
    try:
        spaced = re.sub(r"\\sim(?![a-zA-Z])", r"\\;\\sim\\;", latex)  # the converter's tilde gets no room
        return _markup(convert_to_element(spaced, display="block"))
    except Exception:  # the converter's errors share no base class
        return Markup("<code>{}</code>").format(plain)


def _markup(element: Element) -> Markup:
    tag = element.tag if element.tag in _TAGS else "mrow"
    attributes = (Markup(' {}="{}"').format(*item) for item in element.items() if item[0] in _ATTRIBUTES)
    content = [html.unescape(element.text or ""), *map(_markup, element)]
    return Markup("<{0}{1}>{2}</{0}>").format(tag, Markup().join(attributes), Markup().join(content))
