from dataclasses import FrozenInstanceError, replace

import pytest

from checks.execution.settings import Settings
from checks.model.claim import Claim, Correction, taking
from checks.model.evidence import Evidence
from checks.model.verdict import Verdict
from checks.run.runner import verify
from theory.statements.kinds import AllOf, Order, Relation, all_of, order, relation
from theory.statements.notions import d, k, mu, named
from theory.statements.regions import one_of, where
from theory.statements.variants import instead
from theory.terms.values import holds_at

TRUE, ALSO, FALSE = relation(1, "<", 2), relation(3, "<", 4), relation(5, "<", 0)


@taking(Relation)
def by_value(part, context):
    holds = holds_at(part.links[0], {})
    verdict = Verdict.CONSISTENT if holds else Verdict.REFUTED
    return Evidence("value", verdict, part.text(), {"level": context.alpha}, None if holds else {})


def claim(**fields):
    usual = {"statement": all_of(TRUE, ALSO), "methods": [by_value], "twins": {"false": instead(4, 0)}}
    return Claim(id="a", title="T", source="test", **usual | fields)


def judged(made):
    return verify(claims=made, settings=Settings(alpha=0.3)).claims[0]


def test_each_part_goes_to_the_methods_that_take_it_and_they_share_alpha():
    second = taking(Relation, lambda part: part.sides[0] == ALSO.sides[0])(by_value)
    result = judged(claim(cross_checks=[second]))
    assert [each.summary for each in result.evidence] == ["1 < 2", "3 < 4", "3 < 4"]
    assert [each.details["level"] for each in result.evidence] == pytest.approx([0.1] * 3)
    assert (result.verdict, result.statement) == (Verdict.CONSISTENT, "1 < 2; 3 < 4")


def test_a_twin_is_tested_only_where_it_differs_from_what_should_hold():
    made = claim(statement=all_of(FALSE, ALSO), correction=Correction(all_of(TRUE, ALSO)))
    assert made.altered(made.twins["false"]) == [relation(3, "<", 0)]
    result = judged(made)
    assert (result.verdict, result.correction.verdict) == (Verdict.REFUTED, Verdict.CONSISTENT)
    assert [twin.summary for twin in result.twins] == ["3 < 0"]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"statement": all_of(ALSO, order((k, d)))}, "no method tests k < d"),
        ({"correction": Correction(all_of(ALSO, order((k, d))))}, "no method tests k < d"),
        ({"twins": {"untested": order((k, d))}}, "no method tests k < d"),
        ({"cross_checks": [taking(Order)(by_value)]}, "takes no part"),
        ({"twins": {"the same": TRUE}}, "changes nothing"),
        ({"twins": {"absent": instead(4, 0) & instead(7, 8)}}, "changes nothing"),
        ({"statement": AllOf(())}, "at least one part"),
    ],
)
def test_a_claim_that_would_leave_something_untested_cannot_be_made(fields, message):
    with pytest.raises(ValueError, match=message):
        claim(**fields)


def test_text_follows_the_statement_alone():
    made = claim()
    assert replace(made, statement=ALSO).text == "3 < 4"
    with pytest.raises(TypeError):
        replace(made, text="λ_k = 7")
    with pytest.raises(FrozenInstanceError):
        made.latex = "7"


def test_a_change_reaches_regions_and_kernels_and_swaps_at_once():
    def stated(name, left, right, dim):
        return relation(mu(named(name), left), "<", right, region=where(d=one_of(dim)))

    change = instead("relu-ntk", "relu-nngp") & instead(k, k + 1) & instead(k + 1, k) & instead(2, 3)
    assert change.of(stated("relu-ntk", k, k + 1, 2)) == stated("relu-nngp", k + 1, k, 3)
