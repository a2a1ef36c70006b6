"""Identities of matrices: a preconditioned block, and descent along an eigenvector."""

from collections.abc import Sequence

from theory.checker.judgements import RULES, Judgement, Step
from theory.checker.rules.matrices import Monomial, collected, difference, expansion, taylor
from theory.errors import Unproved
from theory.search.forms import factored
from theory.search.prover import Prover
from theory.statements import matrices as m
from theory.statements.kinds import MatrixEquations
from theory.statements.regions import Region
from theory.terms.printing import text
from theory.terms.term import ZERO, Term, is_a, subterms

_MOST_REWRITES = 40


def _monomials(region: Region, value: Term) -> dict[Monomial, Term]:
    sizes = {word: factored(size, region) for word, size in collected(expansion(region, value)).items()}
    return {word: size for word, size in sizes.items() if size != ZERO}


def _product(word: Monomial, size: Term) -> Term:
    factors = [m.TRANSPOSE(factor) if is_turned else factor for factor, is_turned in word]
    return m.times(*factors) if factors else m.IDENTITY(size)


def by_rewriting(
    prover: Prover,
    goal: Judgement,
    forwards: Sequence[Term | Step] = (),
    backwards: Sequence[Term | Step] = (),
    remark: str = "",
) -> Step:
    """Each equation replaces the one monomial on its left, or on its right, until the goal's sides agree."""
    region, rest, triples, patterns = goal.region, difference(goal.fact), list[Term](), []
    rows, columns = expansion(region, rest).shape
    for side, equations in enumerate((forwards, backwards)):
        for each in equations:
            fact = each.conclusion.fact if isinstance(each, Step) else each
            if len(found := _monomials(region, fact.args[side])) == 1:
                patterns += [(word, -size if side else size, fact) for word, size in found.items()]
    for _ in range(_MOST_REWRITES):
        if not (left := _monomials(region, rest)):
            return prover.by("matrix_algebra", goal, *triples, remark=remark)
        matches = (
            (
                m.SCALED(factored(size / weight, region), _product(word[:at], rows)),
                fact,
                word[at + len(old) :],
            )
            for old, weight, fact in patterns
            for word, size in left.items()
            for at in range(len(word))
            if word[at : at + len(old)] == old
        )
        if (match := next(matches, None)) is None:
            break
        triples += [match[0], match[1], _product(match[2], columns)]
        rest = m.MINUS(rest, m.times(match[0], difference(match[1]), triples[-1]))
    raise Unproved(f"could not show that {text(goal.fact)}")


def _definition(region: Region, symbol: Term) -> Term:
    for fact in region.hypotheses:
        if is_a(fact, m.SAME) and fact.args[0] == symbol:
            return fact
    raise Unproved(f"nothing defines {text(symbol)}")


def derive_block(statement: MatrixEquations) -> list[Step]:
    """For a statement that defines G, H, Φ⁺, C and the preconditioner P."""
    region, prover = statement.region, Prover()
    g, h, plus, c, p = (_definition(region, each) for each in (m.G, m.H, m.Phi_plus, m.C, m.P))
    identity = m.IDENTITY(expansion(region, m.G).shape[0])

    def same(left: Term, right: Term) -> Judgement:
        return Judgement(m.SAME(left, right), region)

    def cancels(matrix: Term) -> list[Step]:
        return [prover.lemma("cancelling", region, matrix, side) for side in ("left", "right")]

    undone, block = same(m.TIMES(m.Phi_plus, m.Phi), identity), same(m.times(m.Phi_plus, m.A, m.Phi), m.C)
    undoes = by_rewriting(prover, undone, [plus, *cancels(m.G)], [g], "Φ⁺ undoes Φ")
    plain = by_rewriting(prover, block, [plus, c], [h], "the plain block")
    other = m.TIMES(m.INVERSE(m.H), m.G)
    inverted = same(m.TIMES(m.C, other), identity)
    by_rewriting(prover, inverted, [c, *cancels(m.G), *cancels(m.H)], remark="so C is invertible")
    prover.lemma("invertible", region, m.C, other)
    rewrites: list[Term | Step] = [p, undoes, plain, *cancels(m.C)]
    remark = "write P out, and cancel C against its inverse"
    return [by_rewriting(prover, Judgement(x, region), rewrites, remark=remark) for x in statement.equations]


def descents_in(statement: MatrixEquations) -> list[Term]:
    return [part for fact in statement.equations for part in subterms(fact) if is_a(part, m.DESCENT)]


def derive_filter(statement: MatrixEquations) -> list[Step]:
    """By induction on the steps, for a statement that defines A and gives A v."""
    prover, weights = Prover(), descents_in(statement)[0]
    steps, _, jacobian, labels, count = weights.args
    region, turned = statement.region, m.TRANSPOSE(jacobian)
    kernel, eigenvector = _definition(region, m.A), _definition(region, m.TIMES(m.A, m.v))
    right = m.SAME(m.TIMES(kernel.args[1], m.v), eigenvector.args[1])
    by_rewriting(prover, Judgement(right, region), [eigenvector], [kernel], "v is an eigenvector of A")
    roots = []
    for fact in statement.equations:
        goal = Judgement(fact, region)
        *_, start, following = RULES["induction"].demands(goal, steps)
        at_zero = prover.lemma("descent_start", start.region, weights)
        by_rewriting(prover, start, [at_zero], remark="nothing is fitted before the first step")

        gradient = m.over(m.TIMES(turned, m.MINUS(m.TIMES(jacobian, weights), labels)), count)
        bend, later = m.over(m.TIMES(turned, jacobian), 2 * count), following.region
        by_rewriting(prover, taylor(later, weights, gradient, bend))
        step = prover.lemma("descent_step", later, weights, gradient, bend, remark="the gradient of the loss")
        left = prover.lemma("transposed", region, right, remark="A is symmetric")
        by_rewriting(prover, following, [step, left, fact], remark="one more step, given the claim for T")
        roots.append(prover.by("induction", goal, steps, remark="by induction on the steps"))
    return roots
