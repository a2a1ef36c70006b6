"""Code that a loose bound cannot test, held against the same thing written out in full.

A derived tail that is too small still implies the stated one, and an error that is measured too small still
obeys it. So neither a proof nor a search would notice.
"""

import sys
from functools import cache

import numpy as np
from sympy import Expr, cos, exp, sqrt

from checks.execution.context import Context
from checks.methods.agreement import agree
from checks.model.evidence import Evidence
from checks.tails.statistics import Family
from theory.concentration import tail_bounds
from theory.concentration.inequalities import mcdiarmid
from theory.proofs.derivation import Derivation
from theory.summands import x, y
from theory.symbols import D, eps, kappa, n

_EPSILON = sys.float_info.epsilon
_SIZE, _TOP, _TRIALS = 20, 2, 32


def _two_sided(length: Expr) -> Expr:
    """For n independent variables, each of which moves the statistic by at most length/n."""
    return 2 * exp(-2 * n * eps**2 / length**2)


@cache
def _tails() -> Evidence:
    # A mode is at most √2 in size: a square lies in [0, 2], and a product of two in [−2, 2].
    routes = {
        tail_bounds.gram_hoeffding: D * _two_sided(2) + D * (D - 1) / 2 * _two_sided(4),
        tail_bounds.gram_bernstein: D * (D + 1) * exp(-n * eps**2 / (4 + 4 * eps / 3)),
        tail_bounds.compressed_mcdiarmid: D * (D + 1) / 2 * _two_sided(8 * kappa),
        tail_bounds.action_hoeffding: n * D * _two_sided(2 * sqrt(2) * kappa),
        tail_bounds.action_bernstein: (
            2 * n * D * exp(-n * eps**2 / (2 * kappa**2 + 4 * sqrt(2) * kappa * eps / 3))
        ),
    }
    ratios = {
        route.__name__: tail_bounds.on_domain(Derivation(), route, circle=True) / known
        for route, known in routes.items()
    }
    # One point is in 2(n − 1) terms in [−1, 1], and in one square in [0, 1].
    ratios["mcdiarmid"] = mcdiarmid(Derivation(), cos(x) * cos(y)) / _two_sided((4 * n - 3) / n)
    point = {n: 11, D: 5, eps: sqrt(2) / 3, kappa: sqrt(3)}
    values = [float(ratio.subs(point).evalf(30)) for ratio in ratios.values()]
    return agree("the derived tail over the written one", values, 1, _EPSILON, labels=list(ratios))


def tails_as_written(_: object, context: Context) -> Evidence:
    return _tails()


def _plain_errors(family: Family, context: Context) -> dict[str, np.ndarray]:
    """Each statistic from whole matrices. Every stream of one name gives the same numbers."""
    from numerics.circle.blocks import network_block
    from numerics.networks.two_layer import BiasedNetwork
    from numerics.operators.products import kernel_matrix
    from numerics.spheres.harmonics import spherical_harmonics
    from numerics.spheres.samples import circle_angles, circle_points, sphere_points

    if family.dim == 1:
        points = circle_points(circle_angles(context.stream("errors"), _TRIALS, _SIZE))
    else:
        points = sphere_points(context.stream("errors"), _TRIALS, _SIZE, dim=family.dim)
    basis = spherical_harmonics(points, _TOP).cpu().numpy()
    operator = kernel_matrix(family.numeric, points).cpu().numpy() / _SIZE
    limits = np.repeat(family.eigenvalues(_TOP), family.multiplicities(_TOP))
    means = (1 - 1 / _SIZE) * limits + float(family.kernel.trace) / _SIZE
    differences = {
        "gram": basis.mT @ basis / _SIZE - np.eye(len(means)),
        "compressed": basis.mT @ operator @ basis / _SIZE - np.diag(means),
    }
    errors = {"action": np.abs(operator @ basis - basis * means).max(axis=(1, 2))}
    if family.dim == 1:
        network = BiasedNetwork(context.stream("errors"), inputs=2, width=_SIZE, seeds=_TRIALS)
        differences["block"] = network_block(network, _TOP).cpu().numpy() - np.diag(limits)
    else:  # the lowest degrees have this kernel's largest eigenvalues
        largest = np.linalg.eigvalsh(operator)[:, -len(limits) :]
        errors["eigenvalues"] = np.abs(largest - np.sort(limits)).max(axis=1)
    for name, difference in differences.items():
        errors[name] = np.abs(difference).max(axis=(1, 2))
        errors[f"{name}-norm"] = np.linalg.matrix_norm(difference, ord=2)
    return errors


def errors_as_defined(_: object, context: Context) -> Evidence:
    """The sampler of every named statistic, against its definition at the same points."""
    rows = {}
    for dim in (1, 2):
        family = Family("compressed", "relu-ntk", dim)
        # A norm adds D sums of n terms of size at most κD; prefix sums may lose three digits.
        rounding = 1e3 * _SIZE * family.modes(_TOP) ** 2 * family.supremum * _EPSILON
        for name, plain in _plain_errors(family, context).items():
            experiment = Family(name, "relu-ntk", dim).experiment({"n": _SIZE, "m": _SIZE, "K": _TOP})
            sampled = experiment.sampler(context.stream("errors"), _TRIALS, **experiment.arguments)
            rows[f"{name}, d = {dim}"] = (np.abs(sampled.cpu().numpy() - plain).max(), 0, rounding)
    return agree("the error less its definition", *zip(*rows.values(), strict=True), labels=list(rows))
