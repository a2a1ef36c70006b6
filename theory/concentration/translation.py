"""SymPy's expressions as terms, with their symbols' assumptions as a region; and back."""

from collections.abc import Callable, Mapping

import sympy
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef

from theory import summands, symbols
from theory.checker.evident import is_evident
from theory.checker.judgements import Judgement
from theory.checker.rules.calculus import derivative
from theory.errors import InputError, Unproved
from theory.statements import sampling
from theory.statements.notions import INTEGRAL, SUM, d, kappa
from theory.statements.regions import Domain, Region, exactly, integers
from theory.symbolic.conversion import from_sympy, to_sympy
from theory.terms.facts import at_most, unequal
from theory.terms.functions import SPELLINGS
from theory.terms.term import Name, Notion, Number, Term, binds, is_a, replaced, subterms, whole_literal

_SHARED = (symbols.n, symbols.eps, symbols.kappa, summands.x, summands.y)


def _domain(symbol: Symbol) -> Domain:
    """A symbol that is not known to be real is taken to be."""
    if symbol.is_real is False:
        raise Unproved(f"{symbol} is not real")
    step = 2 if symbol.is_even or symbol.is_odd else int(bool(symbol.is_integer))
    is_strict = bool(symbol.is_positive or symbol.is_negative)
    nearest = (2 if symbol.is_even else 1) if step and is_strict else 0
    low, high = (
        Number(nearest) if symbol.is_nonnegative else None,
        Number(-nearest) if symbol.is_nonpositive else None,
    )
    is_open = is_strict and not step
    return Domain(
        low, high, is_open and low is not None, is_open and high is not None, step, int(bool(symbol.is_odd))
    )


class Translation:
    """Each symbol gets a name of its own. d is the sphere's, which is the circle if there are ``waves``.

    With ``modes``, an eigenvalue is that of the mode with its index, and otherwise that of a frequency.
    """

    def __init__(self, *, waves: bool = False, modes: frozenset[Expr] = frozenset()) -> None:
        self.symbols: dict[str, Expr] = {symbol.name: symbol for symbol in _SHARED}
        self.region = Region(((d.label, exactly(1) if waves else integers(1)),))
        self._modes = modes
        self._functions: dict[str, type] = {}
        self.unknowns: dict[Notion, Callable[..., Expr]] = {}  # those that are real

    def term(self, expression: Expr | int) -> Term:
        """The region takes in the assumptions of its free symbols."""
        value = self.read(expression)
        for name in sorted(value.names - {d.label}):
            self.declare(self.symbols[name])
        return _signed(value, self.region)

    def read(self, expression: Expr | int) -> Term:
        expression = sympy.sympify(expression, strict=True)
        if expression.has(sympy.Float):
            raise Unproved(f"{expression} has a float, which is rounded")
        for function in (call.func for call in expression.atoms(AppliedUndef)):
            if self._functions.setdefault(str(function), function) != function:
                raise Unproved(f"two different functions are called {function}")
        try:
            return from_sympy(expression, self._special)
        except InputError as cause:
            raise Unproved(str(cause)) from None

    def name(self, symbol: Symbol) -> Name:
        name = symbol.name
        while name == d.label or self.symbols.setdefault(name, symbol) != symbol:
            name += "′"
        return Name(name)

    def declare(self, symbol: Symbol) -> Name:
        name, domain = self.name(symbol), _domain(symbol)
        if domain != Domain() and name.label not in self.region.variables:
            self.region = self.region.with_domain(name.label, domain)
        if symbol.is_nonzero and domain.low is None and domain.high is None and not symbol.is_odd:
            self.region = self.region.given(unequal(name, 0))
        return name

    def include(self, names: Mapping[str, Expr], region: Region) -> None:
        """Go on from an earlier translation."""
        for name, symbol in names.items():
            if self.symbols.setdefault(name, symbol) != symbol:
                raise Unproved(f"two different symbols are called {name}")
        for name, domain in region.domains:
            if name != d.label or domain.is_point:
                self.region = self.region.with_domain(name, domain)
        self.region = self.region.given(*region.hypotheses)

    def _special(self, node: Basic) -> Term | None:
        def parts() -> list[Term]:
            return [from_sympy(part, self._special) for part in node.args]

        if node == summands.trace or isinstance(node, summands.kernel):
            self.declare(symbols.kappa)
            self.region = self.region.given(at_most(sampling.SUPREMUM, kappa))
            return sampling.KERNEL(d, *parts()) if node.args else sampling.TRACE
        if isinstance(node, Symbol):
            return self.name(node)
        if isinstance(node, summands.Mode):
            index, point, size = map(self.term, node.args)
            bound = at_most(sampling.MODE_SIZE(sampling.ANY_HARMONICS, d, index, index), size)
            self.region = self.region.given(bound)
            return sampling.MODE(sampling.ANY_HARMONICS, d, index, point)
        if node.func == summands.eigenvalue:
            is_of_mode = self._modes and (node.args[0] != 0 or node.args[0] in self._modes)
            if is_of_mode:
                return sampling.MODE_EIGENVALUE(sampling.ANY_HARMONICS, d, *parts())
            return sampling.LAMBDA(d, *parts())
        if node.func == summands.squared_eigenvalue:
            return sampling.NU(d, *parts())
        if isinstance(node, sympy.KroneckerDelta):
            return sampling.kronecker(*parts()[:2])
        if isinstance(node, sympy.Sum):
            value = from_sympy(node.function, self._special)
            for index, *ends in node.limits:
                value = SUM(self.name(index), value, *map(self.read, ends))
            return value
        is_read = node.is_Add or node.is_Mul or node.is_Pow or type(node).__name__ in SPELLINGS
        is_read |= isinstance(node, sympy.RisingFactorial | sympy.beta)
        if isinstance(node, AppliedUndef):
            notion = _unknown(sympy.srepr(node.func), str(node.func))
            self.unknowns |= {notion: node.func} if node.is_real else {}
            return notion(*parts())
        if isinstance(node, sympy.Integral):
            value = from_sympy(node.function, self._special)
            for variable, *ends in node.limits:
                if len(ends) != 2:
                    raise Unproved(f"{node} lacks a limit")
                value = INTEGRAL(self.name(variable), value, *map(self.read, ends))
            return value
        if isinstance(node, sympy.Derivative):
            value = from_sympy(node.expr, self._special)
            for variable in node.variables:
                value = derivative(value, self.name(variable))[0]
            return value
        if is_read or not node.args or not node.is_real:
            return None
        notion, free = (
            _unknown(sympy.srepr(node), type(node).__name__),
            list(sympy.ordered(node.free_symbols)),
        )
        self.unknowns[notion] = lambda *values: node.subs(zip(free, values, strict=True), simultaneous=True)
        return notion(*map(self.name, free))

    def expression(self, value: Term) -> Expr:
        meant, names = dict(self.symbols), dict[Term, Term]()
        for part in subterms(value, into_quantities=False):
            if part.head == "quantity":
                names[part] = Name(f"#{len(names)}")
                meant[names[part].label] = self._quantity(part)
        return to_sympy(replaced(value, names), meant)

    def _quantity(self, part: Term) -> Expr:
        if part == sampling.TRACE:
            return summands.trace
        if is_a(part, sampling.NU):
            return summands.squared_eigenvalue(self.expression(part.args[-1]))
        if is_a(part, sampling.LAMBDA) or is_a(part, sampling.MODE_EIGENVALUE):
            return summands.eigenvalue(self.expression(part.args[-1]))
        if part.label in self.unknowns:
            return self.unknowns[part.label](*map(self.expression, part.args))
        raise Unproved("a part of it is no formula")


def _signed(value: Term, region: Region) -> Term:
    """A sum that runs backwards is 0 as a term. In SymPy it is minus the sum between its limits."""
    if not is_a(value, SUM):
        inner = Region() if binds(value) else region
        return value.with_args([_signed(part, inner) for part in value.args])
    index, summand = value.args[:2]
    low, high = (_signed(end, region) for end in value.args[2:])

    def over(first: Term, last: Term) -> Term:
        return SUM(index, _signed(summand, _inside(region, index, first, last)), first, last)

    if is_evident(Judgement(at_most(low, high + 1), region)):
        return over(low, high)
    return over(low, high) - over(_shifted(high, 1), _shifted(low, -1))


def _shifted(end: Term, by: int) -> Term:
    return end + by if (number := whole_literal(end)) is None else Number(number + by)


def _inside(region: Region, index: Term, low: Term, high: Term) -> Region:
    """Where the index of a sum runs. Nothing is kept of a symbol that it hides."""
    if index.label in region.names | low.names | high.names:
        return Region()
    return region.with_domain(index.label, integers(low, high))


def _unknown(identity: str, shown: str) -> Notion:
    """Some function of its arguments, of which the checker knows nothing."""
    return Notion(identity, f"{shown}(…)", rf"{shown}(\dots)")
