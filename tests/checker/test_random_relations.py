"""Random formulas against an independent evaluation. NTK_CHECKS_SEEDS=FIRST:LAST runs other seeds."""

import os
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from random import Random

import independent
import mpmath
import random_formulas
from independent import Undefined, Unsure, fails, tree

from checks.execution.context import Context
from checks.methods.relation import RELATION_HOLDS
from checks.own.relations import relation_claim
from theory.checker.algebra.normal import in_normal_forms
from theory.checker.check import check
from theory.checker.evident import conditions
from theory.checker.goals import goals
from theory.checker.work import TooMuchWork, allowance
from theory.errors import InputError, Unproved
from theory.notation.formulas import read_term
from theory.search import prover
from theory.terms.precision import precision
from theory.terms.printing import ascii_text, latex, text
from theory.terms.term import Number, Term
from theory.terms.values import NoValue, as_ball, value_at


def cases(count):
    """With the statement as the product reads it, unless it refuses a constant."""
    first, last = map(int, os.environ.get("NTK_CHECKS_SEEDS", f"0:{count}").split(":"))
    for seed in range(first, last):
        random = Random(seed)
        fact, domains = random_formulas.relation(random)
        points = random_formulas.points(random, domains)
        try:
            statement = relation_claim(random_formulas.typed(fact), where=domains).statement
        except InputError as error:
            assert "too large" in str(error) or not any(has_values(fact, p) for p in points), (seed, error)
            continue
        yield f"seed {seed}: {statement.text()}", fact, statement, points


def has_values(fact, point):
    with suppress(Undefined, Unsure):
        return [independent.value(side, point) for side in fact[1:]]
    return None


def as_term(node):
    return Number(node) if isinstance(node, Fraction) else Term(node[0], *map(as_term, node[1:]))


def is_near(ball, truth):
    with mpmath.workdps(independent.DIGITS):
        middle, radius, truth = mpmath.mpf(ball.mid()), mpmath.mpf(ball.rad()), independent.real(truth)
        return abs(middle - truth) <= radius + mpmath.mpf(10) ** -100


def test_the_reader_and_the_printers_keep_every_value():
    compared = 0
    for name, fact, statement, points in cases(400):
        side, variables = statement.sides[0], statement.region.variables
        echoes = [read_term(show(side), variables) for show in (text, ascii_text, latex)]
        for point in points[:4]:
            at = {key: as_term(node) for key, node in point.items()}
            for term in (side, *echoes):
                try:
                    truth = independent.value(fact[1], point)
                except Unsure:
                    break
                except Undefined:
                    with suppress(NoValue):
                        assert not as_ball(value_at(side, at)).is_finite(), (name, point)
                    break
                with precision(1000):
                    ball = as_ball(value_at(term, at))
                assert not ball.is_finite() or is_near(ball, truth), (name, point, text(term))
                compared += ball.is_finite()
    assert compared > 1000


def normal_form(value, region):
    return in_normal_forms(
        region, lambda forms: (forms.written(forms.of(value)), forms.signs(forms.of(value)))
    )


def test_a_normal_form_has_the_values_and_signs_of_its_term():
    compared = 0
    for name, fact, statement, points in cases(300):
        if not all(has_values(fact, point) for point in points):
            continue
        gap = statement.sides[1] - statement.sides[0]
        with suppress(Unproved, TooMuchWork), allowance(1e6):
            for needed in conditions(statement.region, gap):
                prover.Prover(depth=1).prove(needed)
            form, signs = normal_form(gap, statement.region)
            wrong = [(fact[1], "<", fact[2]), (fact[2], "<", fact[1])]
            for point in points:
                assert not fails(("=", tree(form), tree(gap)), point), (name, point, text(form))
                for sign, (low, _, high) in zip((1, -1), wrong, strict=True):
                    assert sign in signs or not fails(("≤", high, low), point), (name, point, signs)
                assert 0 in signs or not fails(("≠", *fact[1:]), point), (name, point, signs)
            compared += 1
    assert compared > 60


def test_a_search_that_tries_false_goals_proves_none(monkeypatch):
    monkeypatch.setattr(prover, "seems_false", lambda goal: False)
    proved = 0
    for name, fact, statement, points in cases(150):
        with suppress(Unproved, TooMuchWork):
            with allowance(1e5):
                search = prover.Prover(depth=2, pieces=50)
                roots = [search.prove(goal) for goal in goals(statement)]
            proved += bool(check(statement, roots))
            assert not any(fails(fact, point) for point in points), name
    assert proved > 30


def test_each_verdict_agrees_with_the_independent_evaluation(record_property):
    verdicts = Counter()
    for name, fact, statement, points in cases(120):
        evidence = RELATION_HOLDS(statement, Context("random", 1e-9))
        verdicts[str(evidence.verdict)] += 1
        if evidence.verdict.passes:
            assert not any(fails(fact, point) for point in points), name
        elif evidence.verdict == "refuted":
            witness = evidence.counterexample
            point = {key: tree(read_term(str(witness[key]), ())) for key in statement.region.variables}
            denial = {"=": ("≠", *fact[1:]), "<": ("≤", *fact[:0:-1]), "≤": ("<", *fact[:0:-1])}[fact[0]]
            assert not fails(denial, point), (name, witness)
            assert not fails(("and", *map(tree, statement.region.conditions())), point), (name, witness)
        elif "no real value" not in evidence.summary:
            verdicts["false, but undecided"] += any(has_values(fact, p) and fails(fact, p) for p in points)
    record_property("verdicts", dict(verdicts))
    print(verdicts)
    assert min(verdicts["proved"], verdicts["refuted"]) > 20
