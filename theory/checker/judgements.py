"""Judgements, the steps that establish them, and the registers of rules and of meanings."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from theory.errors import Unproved
from theory.statements.regions import ANYWHERE, Domain, Region
from theory.terms.facts import COMPARISONS
from theory.terms.printing import text
from theory.terms.term import Name, Notion, Term

Argument: TypeAlias = Term | Region
_FACTS = (*COMPARISONS, "whole", "fractional", "defined", "and", "or", "quantity")
F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class Judgement:
    """The fact holds at every point of the region."""

    fact: Term
    region: Region = ANYWHERE

    def but(self, fact: Term) -> "Judgement":
        return Judgement(fact, self.region)

    def implies(self, other: "Judgement") -> bool:
        return self.fact == other.fact and self.region.includes(other.region)

    @property
    def place(self) -> Region:
        """What a reader needs of the region. No name ties a hypothesis on matrices to the fact."""
        kept = (fact.names for fact in self.region.hypotheses if fact.head == self.fact.head == "quantity")
        return self.region.about(self.fact.names.union(*kept))

    def __str__(self) -> str:
        place = self.place.text()
        return text(self.fact) + (f" for {place}" if place else "")


@dataclass(frozen=True, eq=False)
class Step:
    """A claim that ``rule`` gives the conclusion from the premises. Only ``check`` says whether it does.

    A premise that is evident may be left out. ``remark`` is for readers, and has no say.
    """

    rule: str
    arguments: tuple[Argument, ...]
    conclusion: Judgement
    premises: tuple["Step", ...] = ()
    remark: str = ""


def in_order(*roots: Step) -> Iterator[Step]:
    """Each step once, after its premises."""
    done: set[Step] = set()
    pending = [(root, False) for root in reversed(roots)]
    while pending:
        step, is_ready = pending.pop()
        if step not in done and is_ready:
            done.add(step)
            yield step
        elif step not in done:
            pending += [(step, True), *((premise, False) for premise in reversed(step.premises))]


@dataclass(frozen=True)
class Lemma:
    """A classical result, taken on trust. One that is ``assumed`` is about a model, and is shown as such."""

    name: str
    statement: str
    assumed: bool = False


@dataclass(frozen=True)
class Rule:
    """``demands(goal, *arguments)`` gives the premises, or raises Unproved. ``says`` is its reason, in words.

    A schema also ``builds`` its conclusion from a region and the arguments. A ``finite`` rule computes.
    """

    says: str
    demands: Callable[..., Iterable[Judgement]]
    lemma: Lemma | None = None
    builds: Callable[..., Term] | None = None
    finite: bool = False


RULES: dict[str, Rule] = {}
NOTIONS: dict[str, Notion] = {}
# For a notion that is a number: (region, *its arguments) → what shows that it has a value.
MEANINGS: dict[Notion, Callable[..., Iterable[Judgement]]] = {}


def rule(says: str, lemma: Lemma | None = None, *, finite: bool = False) -> Callable[[F], F]:
    def register(demands: F) -> F:
        add_rule(demands.__name__, Rule(says, demands, lemma, finite=finite))
        return demands

    return register


def add_rule(name: str, entry: Rule) -> None:
    if RULES.setdefault(name, entry) is not entry:
        raise ValueError(f"two rules are called {name}")


def known(*notions: Notion) -> None:
    """Let certificates speak of these. One with no meaning has a value only where a lemma says so."""
    for notion in notions:
        if NOTIONS.setdefault(notion.name, notion) is not notion:
            raise ValueError(f"two notions are called {notion.name}")


def meaning(notion: Notion) -> Callable[[F], F]:
    def register(requires: F) -> F:
        known(notion)
        MEANINGS[notion] = requires
        return requires

    return register


def require(condition: object, failure: str) -> None:
    if not condition:
        raise Unproved(failure)


def label(variable: Term) -> str:
    require(isinstance(variable, Name), "a variable is needed")
    return str(variable.label)


def within(region: Region, variable: Term, domain: Domain) -> Region:
    """The region with one more variable, for the scope of a bound name. It must be new to the region."""
    name = label(variable)
    require(name not in region.names | domain.names, f"{name} is both bound and free")
    return region.with_domain(name, domain)


def require_ordered(region: Region) -> None:
    """The ends of a domain use no later variable, a stride is sensible, and hypotheses are facts."""
    variables = region.variables
    require(len(set(variables)) == len(variables), "a variable has two domains")
    require(all(fact.head in _FACTS for fact in region.hypotheses), "a hypothesis is no fact")
    for place, (name, domain) in enumerate(region.domains):
        require(domain.names.isdisjoint(variables[place:]), f"the ends of {name} use a later variable")
        require(0 <= domain.residue < max(domain.step, 1) and domain.step >= 0, f"{name} has a bad stride")
        require(not domain.listed or domain == Domain(listed=domain.listed), f"{name} has a list and ends")
