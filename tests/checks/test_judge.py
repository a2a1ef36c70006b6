import json
from functools import partial

import pytest
from stand_ins import ALSO_FALSE, ALSO_TRUE, FALSE, TRUE, as_method, is_true

from checks.execution.settings import Budget, Settings
from checks.model.claim import Claim, Correction
from checks.model.evidence import Evidence
from checks.model.verdict import Verdict
from checks.output.formats import Format, render
from checks.output.saved import as_document, load_verification
from checks.output.summary import as_tables
from checks.run.runner import verify
from theory.errors import InputError
from theory.statements.kinds import relation


def says(verdict):
    """A method that gives this verdict on a true statement, and refutes a false one."""

    def method(statement, context):
        found = Verdict(verdict) if is_true(statement) else Verdict.REFUTED
        witness = {"k": 3} if found is Verdict.REFUTED else None
        return Evidence("stand-in", found, f"alpha {context.alpha!r}", counterexample=witness)

    return as_method(method)


def claim(id="a", **fields):
    defaults = {
        "statement": TRUE,
        "methods": [says("proved")],
        "twins": {"the opposite": relation(0, "=", 3)},
    }
    return Claim(id=id, title="T", source="test", **defaults | fields)


@pytest.mark.parametrize(
    ("fields", "verdict", "status"),
    [
        ({}, "proved", 0),
        ({"methods": [says("proved"), says("certified")]}, "certified", 0),
        ({"methods": [says("proved"), says("inconclusive")]}, "inconclusive", 3),
        ({"methods": [says("consistent")], "cross_checks": [says("proved")]}, "consistent", 0),
        ({"cross_checks": [says("consistent")]}, "proved", 0),
        ({"methods": [says("consistent")], "cross_checks": [says("refuted")]}, "refuted", 1),
        ({"methods": [says("proved"), says("refuted")]}, "refuted", 1),
        ({"methods": [says("consistent")], "twins": {"true after all": ALSO_TRUE}}, "inconclusive", 3),
        ({"self_checks": [partial(says("consistent"), TRUE)]}, "proved", 0),
        ({"twins": {}}, "inconclusive", 3),
        ({"expected": Verdict.REFUTED}, "proved", 1),
        ({"statement": FALSE, "twins": {}}, "refuted", 1),
        (
            {"statement": FALSE, "expected": Verdict.REFUTED, "correction": Correction(TRUE)},
            "refuted",
            0,
        ),
        (
            {"statement": FALSE, "expected": Verdict.REFUTED, "correction": Correction(ALSO_FALSE)},
            "inconclusive",
            3,
        ),
        ({"budget": Budget.FULL, "expected": Verdict.PROVED}, None, 0),
    ],
)
def test_verdict_and_exit_status(fields, verdict, status):
    run = verify(claims=[claim(**fields)])
    assert (run["a"].verdict, run.exit_status) == (verdict, status)


@pytest.mark.parametrize(
    ("fields", "line"),
    [
        ({"self_checks": [partial(says("proved"), FALSE)]}, "our own computations disagree (stand-in)"),
        ({"cross_checks": [says("refuted")]}, "it is proved (stand-in) and also refuted"),
        ({"methods": [says("certified")], "cross_checks": [says("refuted")]}, "it is certified"),
        ({"twins": {"off by one": ALSO_TRUE}}, "twin “off by one” was proved"),
        ({"methods": [says("certified")], "twins": {"off by one": ALSO_TRUE}}, "was certified"),
        (
            {"statement": FALSE, "correction": Correction(TRUE), "cross_checks": [says("refuted")]},
            "its correction is proved",
        ),
    ],
)
def test_a_fault_of_ours_is_an_error_and_refutes_nothing(fields, line):
    run = verify(claims=[claim(**fields)])
    assert (run["a"].status, run["a"].verdict, run["a"].counterexample) == ("error", None, None)
    assert line in run["a"].summary
    assert run.exit_status == 1


def test_a_self_check_runs_once_and_takes_its_share_of_alpha():
    shares = []

    def check(context):
        shares.append(context.alpha)
        return Evidence("autograd", Verdict.CONSISTENT, "agrees")

    run = verify(claims=[claim(self_checks=[check])], settings=Settings(alpha=0.04))
    assert shares == [0.02]
    assert [each.method for each in run["a"].evidence] == ["stand-in", "autograd"]


def test_a_crash_is_an_error_of_that_claim_alone():
    run = verify(claims=[claim("a", methods=[as_method(lambda *_: 1 / 0)]), claim("b", twins={}), claim("c")])
    assert [each.status for each in run.claims] == ["error", "ran", "ran"]
    assert "ZeroDivisionError" in run["a"].summary
    assert run.exit_status == 1


def test_a_claims_share_of_alpha_does_not_depend_on_the_selection():
    claims = [claim("a", cross_checks=[says("consistent")]), claim("b")]
    settings = Settings(alpha=0.04)
    assert verify("a", claims=claims, settings=settings)["a"].summary == "alpha 0.01"
    assert verify(claims=claims, settings=settings)["a"].summary == "alpha 0.01"


def test_a_pattern_that_selects_nothing_is_an_error():
    with pytest.raises(InputError, match=r"did you mean circle\.kernel"):
        verify("circle.kernal", claims=[claim("circle.kernel")])


def test_saved_results_come_back_whole(tmp_path):
    run = verify(claims=[claim("a"), claim("b", statement=FALSE, correction=Correction(TRUE))])
    path = tmp_path / "run.json"
    path.write_text(json.dumps(as_document(run)))
    assert as_document(load_verification(path)) == as_document(run)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "Expecting value"),
        ("[]", "no claims"),
        ('{"claims": [], "format": 2}', "format is 2"),
        ('{"claims": [{}], "format": 1}', "claims.0.id"),
    ],
)
def test_other_json_is_refused(cli, tmp_path, content, cause):
    (tmp_path / "run.json").write_text(content)
    outcome = cli("report", tmp_path / "run.json")
    assert outcome.status == 2
    assert cause in outcome.err


@pytest.mark.parametrize(
    ("form", "id", "written"),
    [
        (Format.CSV, "=cmd()", "'=cmd()"),
        (Format.MARKDOWN, "<b>|x", r"\<b\>\|x"),
        (Format.LATEX, r"\input{x}%", r"{\textbackslash}input\{x\}\%"),
        (Format.TEXT, "a\x1b[2Jb", "a [2Jb"),
    ],
)
def test_users_text_stays_text(form, id, written):
    assert written in render(as_tables(verify(claims=[claim(id)])), form)
