"""Statements and methods that stand in for real ones, where only the way to a verdict is tested."""

from checks.model.claim import taking
from theory.statements.kinds import Relation, relation

TRUE, ALSO_TRUE = relation(1, "=", 1), relation(2, "=", 2)
FALSE, ALSO_FALSE = relation(0, "=", 1), relation(0, "=", 2)
as_method = taking(Relation)


def is_true(statement):
    return statement.sides[0] == statement.sides[1]
