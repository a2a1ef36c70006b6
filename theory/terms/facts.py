"""What can be said of terms. Each fact also says that its terms have real values."""

from theory.terms.term import Operand, Term

COMPARISONS = ("=", "≠", "<", "≤")
TRUE = Term("and")


def equal(left: Operand, right: Operand) -> Term:
    return Term("=", left, right)


def unequal(left: Operand, right: Operand) -> Term:
    return Term("≠", left, right)


def below(left: Operand, right: Operand) -> Term:
    return Term("<", left, right)


def at_most(left: Operand, right: Operand) -> Term:
    return Term("≤", left, right)


def compared(left: Operand, sign: str, right: Operand) -> Term:
    """Also for > and ≥, which are turned round."""
    return Term({">": "<", "≥": "≤"}[sign], right, left) if sign in ">≥" else Term(sign, left, right)


def whole(value: Operand) -> Term:
    return Term("whole", value)


def fractional(value: Operand) -> Term:
    return Term("fractional", value)


def defined(value: Operand) -> Term:
    return Term("defined", value)


def both(*facts: Term) -> Term:
    return facts[0] if len(facts) == 1 else Term("and", *facts)


def either(*facts: Term) -> Term:
    """At least one holds. The terms of the others need have no value."""
    return facts[0] if len(facts) == 1 else Term("or", *facts)


def opposite(fact: Term) -> Term:
    """Of a comparison or of being whole: what holds instead, wherever the terms have values."""
    if fact.head in ("<", "≤"):
        left, right = fact.args
        return Term("≤" if fact.head == "<" else "<", right, left)
    return Term({"=": "≠", "≠": "=", "whole": "fractional", "fractional": "whole"}[fact.head], *fact.args)
