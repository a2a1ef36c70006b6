"""A finite network's kernel on the circle, in the basis exp(ipφ).

A neuron with w = ρ(cos ψ, sin ψ) is on where v = φ − ψ has |v| < π/2. Its gradient is ρ cos v in a, and a
times cos v, sin v and 1 in w along itself, w across and b. So its entry is exp(−i(p−q)ψ) (ρ² O + a² J).
"""

from collections.abc import Callable

from theory.checker.evident import conditions
from theory.checker.judgements import Judgement, Lemma, known, meaning, require
from theory.checker.rules.gaussians import gaussian_mean, psi
from theory.checker.rules.neurons import WEIGHTS, WIDTHS, Network, bias, network_named
from theory.checker.schemas import Instance, schema
from theory.statements.neurons import ENTRY_MOMENT, MEAN_ENTRY, MISALIGNMENT, a, w1, w2
from theory.statements.notions import INTEGRAL, SERIES
from theory.statements.regions import Region
from theory.terms.facts import equal, whole
from theory.terms.functions import cos, sin
from theory.terms.term import ONE, PI, Name, Number, Operand, Term, is_a, substitute, total, whole_literal

ONE_ENTRY = Lemma(
    "A network's mean block is one neuron's expectation",
    "B_m is a mean over m independent neurons. A neuron's entry is exp(−i(p−q)ψ) (ρ² O_pq + a² J_pq), where "
    "ψ is uniform and independent of a and ρ = |w|, and O and J are integrals of its gradient over its arc.",
    assumed=True,
)
PERTURBATION = Lemma(
    "First-order perturbation of an eigenspace",
    "With all frequencies retained, m·E‖P̂_k − P_k‖²_F tends to 2 Σ M_2(p, q)/(M_1(p, p) − M_1(q, q))² over "
    "p = ±k and q ≠ ±k, where M_n(p, q) is the nth moment of one neuron's entry less its phase.",
    assumed=True,
)
j, outer, inner, _v = map(Name, ("j", "O", "J", "v"))
ENTRY = (w1**2 + w2**2) * outer + a**2 * inner
# Of exp(−ipv), only the wave of a gradient's own parity adds to the integral over the arc.
_GRADIENTS: dict[Term, tuple[Term, Callable[[Term], Term]]]
_GRADIENTS = {a: (cos(_v), cos), w1: (cos(_v), cos), w2: (sin(_v), sin), bias: (ONE, cos)}
_MOST_DEGREE = 100
known(MEAN_ENTRY, MISALIGNMENT)


@meaning(ENTRY_MOMENT)
def _has_moment(region: Region, name: Term, power: Term, p: Term, q: Term) -> list[Judgement]:
    network = network_named(name)
    require(network == Network(network.trained), "the network is not of ReLUs with standard normal weights")
    require(power in (ONE, Number(2)), "only two moments are defined")
    require((p.names | q.names).isdisjoint(_v.names | psi.names), "an angle is both bound and free")
    return [Judgement(whole(frequency), region) for frequency in (p, q)]


@schema("by the definition of M")
def entry_moment(region: Region, moment: Term, polynomial: Term) -> Instance:
    """The polynomial in O and J is the moment of ρ² O + a² J, for all values of those two."""
    require(is_a(moment, ENTRY_MOMENT), "that is no moment of an entry")
    name, power, p, q = moment.args
    overlaps: dict[str, list[Term]] = {outer.label: [], inner.label: []}
    for x in network_named(name).trained:
        shape, wave = _GRADIENTS[x]
        left, right = (INTEGRAL(_v, shape * wave(each * _v), -PI / 2, PI / 2) for each in (p, q))
        overlaps[(outer if x == a else inner).label].append(left * right / (2 * PI) ** 2)
    value = substitute(polynomial, {key: total(parts) for key, parts in overlaps.items()})
    is_moment = Judgement(equal(gaussian_mean(WEIGHTS, ENTRY**power), polynomial))
    return equal(moment, value), [is_moment, *_has_moment(region, *moment.args)]


@schema("the mean of one neuron's phase, times that of the rest", ONE_ENTRY, shows_values=True)
def one_entry(region: Region, entry: Term) -> Instance:
    require(is_a(entry, MEAN_ENTRY) and entry.args[1].head == "word", "that is no mean of an entry")
    name, part, m, p, q = entry.args
    phase = INTEGRAL(psi, {"Re": cos, "Im": sin}[part.label]((q - p) * psi), -PI, PI) / (2 * PI)
    value = phase * (moment := ENTRY_MOMENT(name, 1, p, q))
    return equal(entry, value), [*WIDTHS.conditions(m), *_has_moment(region, *moment.args)]


def mixing(name: Term, k: int, q: Operand) -> Term:
    """The terms of ±k and ±q. M_2 is the same at (p, q) and (−p, −q)."""
    moments = ENTRY_MOMENT(name, 2, k, q) + ENTRY_MOMENT(name, 2, k, -q)
    return (4 if k and q else 2) * moments / (ENTRY_MOMENT(name, 1, k, k) - ENTRY_MOMENT(name, 1, q, q)) ** 2


@schema("to first order in 1/m", PERTURBATION, shows_values=True)
def perturbation(region: Region, misalignment: Term) -> Instance:
    """The low frequencies are written out. The rest are a series of even ones and a series of odd ones."""
    name, degree = misalignment.args
    k = whole_literal(degree)
    require(is_a(misalignment, MISALIGNMENT) and k is not None and 0 <= k <= _MOST_DEGREE, "it is not A_k")
    assert k is not None
    start = max(k + 1, 2)
    rest = [SERIES(j, mixing(name, k, 2 * j + first), (start - first + 1) // 2) for first in (2, 3)]
    value = total([*(mixing(name, k, q) for q in range(start) if q != k), *rest])
    return equal(misalignment, value), conditions(region, value)
