"""What each kind of statement says, as judgements. A proof must end in these."""

from theory.checker.judgements import Judgement, require
from theory.errors import Unproved
from theory.statements.kinds import Eigenvalues, Part, Relation
from theory.statements.notions import mu
from theory.terms.facts import equal


def goals(statement: Part) -> list[Judgement]:
    if isinstance(statement, Relation):
        require(statement.signs, "it compares nothing")
        return [Judgement(link, statement.region) for link in statement.links]
    if isinstance(statement, Eigenvalues) and statement.digits is None:
        return [Judgement(equal(mu(statement.kernel), statement.formula), statement.region)]
    raise Unproved("a statement of this kind has no proofs")
