"""A user's bound as a claim."""

import math
from collections.abc import Callable, Mapping
from functools import partial

import sympy
from sympy import Expr

from checks.execution.context import Context
from checks.methods.constant import BestConstant
from checks.methods.proof import Proof
from checks.methods.tail import Tail
from checks.model.untyped import UntypedClaim as Claim
from checks.tails.curves import Bound, Formula, require_known
from checks.tails.exceedances import LARGEST, SMALLEST
from checks.tails.ranges import Case, Range
from checks.tails.statistics import Family, Statistic, named_statistic
from theory import symbols
from theory.errors import InputError, Unproved
from theory.proofs.derivation import Derivation


def bound_claim(
    statistic: Statistic | str,
    *,
    tail: Formula | str | None = None,
    error: Formula | str | None = None,
    ranges: Mapping[str, Range] | None = None,
    eps: tuple[float, float] | float | None = None,
    delta: tuple[float, float] | float | None = None,
    trials: int | None = None,
    id: str | None = None,
    source: str = "yours",
    replay: Callable[[Case, float], list[str]] | None = None,
) -> Claim[Bound]:
    """P(statistic ≥ eps) ≤ ``tail``; or, with probability 1 − delta, statistic ≤ ``error``.

    A formula is text, an expression, or a function of keywords, to which eps or delta comes as an array.
    Text or an expression that contains C asks for the best constant. ``ranges`` gives parameters, such as
    n and K, as a pair of ends or a list of values. ``trials`` are for each case. ``replay`` gives the
    command that tests one case at one eps.
    """
    statistic = named_statistic(statistic) if isinstance(statistic, str) else statistic
    if not isinstance(statistic, Statistic):
        raise InputError("a statistic is a name, or what custom_statistic makes of a function")
    bound = _read_bound(statistic, tail, error, _ends(eps), _ends(delta))
    method = Tail(statistic, ranges or {}, None if trials is None else int(trials), replay)
    method.axes(Context("", 0))  # an empty range is refused here, not when the claim runs
    used = {str(s) for s in bound.formula.free_symbols} if isinstance(bound.formula, Expr) else None
    meanings = {name: text for name, text in statistic.names.items() if used is None or name in used}
    meanings |= {"eps": "the size of the error"} if error is None else {"delta": "the chance of failure"}
    if unknown_constant := "C" in (used or ()):
        meanings["C"] = "a constant to be found"
    where = f", {statistic.setting}" if statistic.setting else ""
    provable = used is not None and not unknown_constant
    text, latex = _statement(statistic, bound)
    return Claim(
        id=id or f"bound.{statistic.name}",
        title=f"A bound on {statistic.name}",
        text=text,
        latex=latex,
        source=source,
        statement=bound,
        methods=[BestConstant(method) if unknown_constant else method],
        proof=Proof(partial(_derive, statistic.family)) if statistic.family and provable else None,
        twins=BestConstant(method).twins if unknown_constant else method.tightened,
        notes=[
            f"{statistic.name} is {statistic.meaning}{where}.",
            "; ".join(f"{name} is {meaning}" for name, meaning in meanings.items()) + ".",
        ],
    )


def _ends(given: tuple[float, float] | float | None) -> tuple[float, float] | None:
    return (given, given) if isinstance(given, int | float) else given


def _read_bound(
    statistic: Statistic,
    tail: Formula | str | None,
    error: Formula | str | None,
    eps: tuple[float, float] | None,
    delta: tuple[float, float] | None,
) -> Bound:
    from theory.proofs.sympy_terms import read_formula

    formula = error if tail is None else tail
    if formula is None or (tail is not None and error is not None):
        raise InputError("give the bound once: as a tail in eps, or as an error in delta")
    if tail is not None and delta is not None:
        raise InputError("a range of delta belongs to a bound given as an error, not as a tail")
    # A user's parameter may share a name with one of our symbols, but not its domain.
    names = {
        name: getattr(symbols, name) if statistic.family else sympy.Symbol(name, real=True)
        for name in statistic.names
    }
    names |= {"eps": symbols.eps} if error is None else {"delta": symbols.delta}
    names |= {"C": symbols.C}
    if isinstance(formula, str):
        formula = read_formula(formula, names)
    elif isinstance(formula, Expr | int | float):
        formula = sympy.sympify(formula, strict=True)
        require_known(map(str, formula.free_symbols), names)
        formula = formula.xreplace({s: names[str(s)] for s in formula.free_symbols})
    # A paper says eps > 0 or 0 < delta < 1. Such an open end becomes the nearest value that can be tested.
    if eps is not None and eps[0] < eps[1]:
        eps = (eps[0] or SMALLEST, LARGEST if eps[1] == math.inf else eps[1])
    if delta is not None and delta[0] < delta[1]:
        delta = (delta[0] or SMALLEST, 0.99 if delta[1] == 1 else delta[1])
    return Bound(formula, "tail" if error is None else "error", eps, delta or Bound.delta)


def _statement(statistic: Statistic, bound: Bound) -> tuple[str, str]:
    """The bound as it was understood, in text and LaTeX."""
    formula, name = bound.formula, statistic.name
    shown = str(formula) if isinstance(formula, Expr) else f"{getattr(formula, '__name__', 'a function')}(…)"
    typeset = (
        sympy.latex(formula, symbol_names={symbols.eps: r"\varepsilon"}) if isinstance(formula, Expr) else ""
    )
    if bound.form == "tail":
        text = f"P({name} ≥ eps) ≤ {shown}"
        latex = rf"P(\mathrm{{error}} \ge \varepsilon) \le {typeset}"
    else:
        text = f"with probability 1 − delta, {name} ≤ {shown}{_where('delta', *bound.delta)}"
        latex = rf"P\left(\mathrm{{error}} \le {typeset}\right) \ge 1 - \delta"
    if bound.eps is not None:
        text += _where("eps", *bound.eps)
    return text, latex if typeset else ""


def _where(name: str, low: float, high: float) -> str:
    return f", at {name} = {low:g}" if low == high else f", for {name} from {low:g} to {high:g}"


def _derive(family: Family, derivation: Derivation, bound: Bound) -> str:
    from theory.concentration.tail_bounds import prove_tail

    tail = bound.formula if bound.form == "tail" else _tail_of_error(derivation, bound.formula)
    return prove_tail(derivation, family.name, tail, circle=family.dim == 1)


def _tail_of_error(derivation: Derivation, error: Expr) -> Expr:
    """A tail that equals delta at the error. If that tail holds, so does the error."""
    from sympy.solvers.solveset import invert_real

    if not error.has(symbols.delta):
        raise Unproved("the error does not depend on delta")
    rest, solutions = invert_real(error, symbols.eps, symbols.delta)
    tails = [tail for found in solutions.atoms(sympy.FiniteSet) for tail in found]
    if rest != symbols.delta or len(tails) != 1:
        raise Unproved("the error cannot be solved for delta")
    # Every delta in (0, 1) is exp(−u) for a positive u, which lets SymPy see the signs of logarithms.
    small = sympy.exp(-sympy.Symbol("u", positive=True))
    value = error.xreplace({symbols.delta: small}).replace(
        sympy.log, lambda x: sympy.expand_log(sympy.log(x))
    )
    derivation.positive("the error is positive when delta = exp(−u)", value)
    derivation.equal("at that error the tail is delta", tails[0].xreplace({symbols.eps: value}), small)
    return tails[0]
