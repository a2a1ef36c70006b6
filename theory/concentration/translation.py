"""SymPy's expressions as terms, with their symbols' assumptions as a region; and back."""

from collections.abc import Mapping

import sympy
from sympy import Basic, Expr, Symbol
from sympy.core.function import AppliedUndef

from theory import summands, symbols
from theory.checker.rules.calculus import derivative
from theory.errors import InputError, Unproved
from theory.statements import sampling
from theory.statements.notions import INTEGRAL, SUM, d, kappa
from theory.statements.regions import Domain, Region, exactly, integers
from theory.symbolic.conversion import from_sympy, to_sympy
from theory.terms.facts import at_most, unequal
from theory.terms.functions import SPELLINGS
from theory.terms.term import Name, Notion, Number, Term, is_a, replaced, subterms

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

    def term(self, expression: Expr | int) -> Term:
        """The region takes in the assumptions of its free symbols."""
        value = self.read(expression)
        for name in sorted(value.names - {d.label}):
            self.declare(self.symbols[name])
        return value

    def read(self, expression: Expr | int) -> Term:
        expression = sympy.sympify(expression, strict=True)
        if expression.has(sympy.Float):
            raise Unproved(f"{expression} has a float, which is rounded")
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
            return _unknown(sympy.srepr(node.func), str(node.func), parts())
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
        return _unknown(
            sympy.srepr(node), type(node).__name__, list(map(self.name, sympy.ordered(node.free_symbols)))
        )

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
        if is_a(part, sampling.LAMBDA) and sympy.S.Zero in self._modes:
            raise Unproved("eigenvalue(0) would be both the constant's and that of the mode 0")
        if is_a(part, sampling.LAMBDA) or is_a(part, sampling.MODE_EIGENVALUE):
            return summands.eigenvalue(self.expression(part.args[-1]))
        raise Unproved("a part of it is no formula")


def _unknown(identity: str, shown: str, arguments: list[Term]) -> Term:
    """Some function of its arguments, of which the checker knows nothing."""
    return Notion(identity, f"{shown}(…)", rf"{shown}(\dots)")(*arguments)
