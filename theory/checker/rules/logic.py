"""Rules that hold for a fact of any kind: hypotheses, cases, instances and induction."""

from collections.abc import Iterator
from dataclasses import replace

from theory.checker.evident import SIMPLE, conditions, is_evident
from theory.checker.judgements import Judgement, Lemma, label, require, rule
from theory.statements.regions import Domain, Region
from theory.terms.facts import at_most, opposite, whole
from theory.terms.term import Name, Number, Term, replaced, substitute, subterms, whole_literal

INDUCTION = Lemma(
    "Induction", "What holds at the first of some whole numbers, and passes to the next, holds at all."
)
_MOST_RESIDUES = 64


@rule("from what was shown")
def have(goal: Judgement, *facts: Term) -> list[Judgement]:
    return [*map(goal.but, facts), Judgement(goal.fact, goal.region.given(*facts))]


@rule("part by part")
def both_parts(goal: Judgement) -> list[Judgement]:
    require(goal.fact.head == "and", "it is no conjunction")
    return list(map(goal.but, goal.fact.args))


@rule("one of the alternatives holds")
def one_part(goal: Judgement, fact: Term) -> list[Judgement]:
    require(goal.fact.head == "or" and fact in goal.fact.args, "that is none of the alternatives")
    return [goal.but(fact)]


@rule("it is a part of what was shown")
def part_of(goal: Judgement, fact: Term) -> list[Judgement]:
    """A conjunct, or that a term in a comparison has a value."""
    is_conjunct = fact.head == "and" and goal.fact in fact.args
    sides = fact.args if fact.head in SIMPLE and goal.fact.head == "defined" else ()
    has_value = any(goal.fact.args[0] in subterms(side, into_quantities=False) for side in sides)
    require(is_conjunct or has_value, "it is no part of that")
    return [goal.but(fact)]


@rule("this case does not occur")
def absurd(goal: Judgement, fact: Term) -> list[Judgement]:
    return [goal.but(fact), goal.but(opposite(fact))]


@rule("by cases")
def cases(goal: Judgement, fact: Term) -> list[Judgement]:
    branches = (Judgement(goal.fact, goal.region.given(each)) for each in (fact, opposite(fact)))
    return [*branches, *conditions(goal.region, *fact.args)]


@rule("equals for equals")
def rewrite(goal: Judgement, *equations: Term) -> list[Judgement]:
    """Each left side becomes its right side, outside the scope of any bound name."""
    require(all(each.head == "=" for each in equations), "only equations rewrite")
    return [
        *map(goal.but, equations),
        goal.but(replaced(goal.fact, {e.args[0]: e.args[1] for e in equations})),
    ]


@rule("as a special case")
def instance(goal: Judgement, fact: Term, region: Region, *pairs: Term) -> Iterator[Judgement]:
    """The fact holds on that region. ``pairs`` are names and their values, in turn."""
    values = {label(name): value for name, value in zip(pairs[::2], pairs[1::2], strict=True)}
    require(substitute(fact, values) == goal.fact, "it is no instance of that")
    yield Judgement(fact, region)
    yield from conditions(goal.region, *values.values())
    for name, domain in region.domains:
        if goal.region[name] != domain or not (domain.names | {name}).isdisjoint(values):
            yield from (goal.but(substitute(each, values)) for each in domain.conditions(Name(name)))
    yield from (goal.but(substitute(each, values)) for each in region.hypotheses)


def aligned(domain: Domain) -> Domain:
    """The same whole numbers, with each written-out end moved to the nearest of them."""
    low, high = (None if end is None else whole_literal(end) for end in (domain.low, domain.high))
    if domain.step and low is not None:
        low += domain.open_low
        domain = replace(domain, low=Number(low + (domain.residue - low) % domain.step), open_low=False)
    if domain.step and high is not None:
        high -= domain.open_high
        domain = replace(domain, high=Number(high - (high - domain.residue) % domain.step), open_high=False)
    return domain


def _on(goal: Judgement, variable: Term, pieces: list[Domain]) -> list[Judgement]:
    """Pieces that are plainly empty are left out."""
    kept = (piece for piece in map(aligned, pieces) if (values := piece.whole_values()) is None or values)
    return [Judgement(goal.fact, goal.region.with_domain(label(variable), piece)) for piece in kept]


@rule("by cases")
def cut(goal: Judgement, variable: Term, at: Term) -> list[Judgement]:
    """Below, at and above a point. A side is left out where the variable evidently never is."""
    domain, region = goal.region[label(variable)], goal.region
    require(not domain.listed and variable.label not in at.names, "it cannot be cut there")
    pieces = [
        (replace(domain, high=at, open_high=True), at_most(at, variable)),
        (Domain(at, at, step=domain.step, residue=domain.residue), Term("≠", variable, at)),
        (replace(domain, low=at, open_low=True), at_most(variable, at)),
    ]
    kept = [piece for piece, never in pieces if not is_evident(goal.but(never))]
    return [*_on(goal, variable, kept), *conditions(region, at)]


@rule("by cases of the remainder")
def residues(goal: Judgement, variable: Term, parts: Term) -> list[Judgement]:
    domain, count = goal.region[label(variable)], whole_literal(parts) or 0
    require(domain.step and 1 < count <= _MOST_RESIDUES, "it has no remainders to go through")
    finer = (
        replace(domain, step=count * domain.step, residue=domain.residue + i * domain.step)
        for i in range(count)
    )
    return _on(goal, variable, list(finer))


@rule("value by value")
def each_value(goal: Judgement, variable: Term) -> list[Judgement]:
    domain = goal.region[label(variable)]
    numbers = domain.whole_values()
    require(domain.listed or (numbers is not None and not numbers[_MOST_RESIDUES:]), "it has too many values")
    return _on(goal, variable, [Domain(value, value) for value in domain.values()])


def freed(region: Region, variable: Term) -> Region:
    """Without the hypotheses on a variable that is to move by itself. No other's ends may depend on it."""
    name = label(variable)
    require(
        not any(name in domain.names for _, domain in region.domains), f"other variables depend on {name}"
    )
    require(not region[name].listed, f"{name} has listed values")
    return replace(region, hypotheses=tuple(fact for fact in region.hypotheses if name not in fact.names))


@rule("by induction", INDUCTION)
def induction(goal: Judgement, variable: Term) -> Iterator[Judgement]:
    region, name = freed(goal.region, variable), label(variable)
    domain = aligned(region[name])
    require(domain.step and domain.low is not None and not domain.open_low, f"{name} has no first value")
    assert domain.low is not None
    yield Judgement(whole((domain.low - domain.residue) / domain.step), region)
    yield Judgement(goal.fact, region.with_domain(name, Domain(domain.low, domain.low)))
    earlier = domain if domain.high is None else replace(domain, high=domain.high - domain.step)
    following = substitute(goal.fact, {name: variable + domain.step})
    yield Judgement(following, region.with_domain(name, earlier).given(goal.fact))
