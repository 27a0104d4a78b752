import re
from xml.etree import ElementTree

import pytest
from django.core.management import CommandError, call_command
from hypothesis import given, settings
from hypothesis import strategies as st

from evalsite.gate.junit import junit_xml
from evalsite.gate.markdown import markdown_comment, plain
from runs.models import Run
from tests import factories
from tests.reports.scenes import add_task, finish, finished_run, paired

pytestmark = pytest.mark.django_db(transaction=True)
ODD_NAME = '<b>@team</b> & "한글" \x1b]]> #12\n| [x](http://127.0.0.1/) `'


def outcomes(run):
    def outcome(test):
        return "pass" if test[0].tag == "system-out" else test[0].tag

    root = ElementTree.fromstring(junit_xml(run))
    found = {suite.get("name"): list(map(outcome, suite.iter("testcase"))) for suite in root}
    every = [each for tests in found.values() for each in tests]
    counted = [int(root.get(name)) for name in ("tests", "failures", "errors")]
    assert counted == [len(every), every.count("failure"), every.count("error")]
    return found


def test_only_a_judged_metric_of_a_decided_version_passes():
    criteria = factories.criteria()
    add_task(criteria, {"good": "++", "bad": "+-", "unsure": "++", "mixed": "--"})
    add_task(criteria, {"good": "++", "bad": "++", "unsure": "+!", "mixed": "+!"})
    assert outcomes(finish(criteria)) == {
        "good": ["pass", "pass"],
        "bad": ["failure", "pass"],
        "unsure": ["error", "error"],
        "mixed": ["failure", "error"],
    }


def test_an_unjudged_metric_is_skipped_where_errors_are_permitted():
    criteria = factories.criteria(max_error_rate=100)
    add_task(criteria, {"v1": "++"})
    add_task(criteria, {"v1": "!!"})
    assert outcomes(finish(criteria)) == {"v1": ["pass", "skipped"]}


def test_a_run_that_is_unfinished_or_scores_nothing_passes_no_test():
    run = finished_run({"v1": "++"})
    assert outcomes(finish(run.criteria, outputs_only=True)) == {"v1": ["error"]}
    Run.objects.filter(pk=run.pk).update(state="paused", pause_reason="The key was rejected.")
    assert outcomes(run) == {"v1": ["error"]}
    comment = markdown_comment(run)
    assert "⚠️ v1 is inconclusive: the run has not finished." in comment
    assert "The key was rejected." in comment


def test_the_comment_has_verdicts_limits_the_comparison_and_a_link(settings):
    run = finished_run(paired(only_a=17, only_b=13, both_correct=110), name="FAQ")
    assert "](" not in markdown_comment(run)
    settings.SITE_URL = "https://evalsite.test"
    comment = markdown_comment(run)
    assert "- ✅ v1 passes" in comment
    assert "- ❌ v2 fails: 1 General Performance metric is over its limit." in comment
    assert r"**v2 › FAQ › exact\_match**: Failure rate 12.1% (17/140), permitted 10%." in comment
    assert "v2 loses 17 cases and gains 13: this could be chance (p = 0.58)." in comment
    assert comment.endswith(f"(https://evalsite.test/reports/{run.pk}/)\n")


def test_names_stay_text():
    run = finished_run({"v1": "++", ODD_NAME: "--"}, name=ODD_NAME)
    assert outcomes(run)[ODD_NAME.replace("\x1b", "\ufffd")] == ["failure"]
    comment = markdown_comment(run)
    assert "한글" in comment
    assert not any(part in comment for part in ("<", "@team", "#12", "://", "\n|", "[x]"))


@settings(derandomize=True)
@given(st.text("\\`*_[]<>&@#\n a"))
def test_no_markup_survives(name):
    assert not re.search(r"[\\`*_\[\]<>\n]|[@#]\w", re.sub(r"\\.", "", plain(name)))


@pytest.mark.parametrize("command", [["evaluate", "suite.toml"], ["resume"]])
def test_paths_are_checked_before_the_run(command, tmp_path, monkeypatch):
    monkeypatch.setattr("logging.disable", lambda level: None)
    for options, message in (
        (["--junit", tmp_path / "absent" / "junit.xml"], "cannot be written"),
        (["--markdown", tmp_path], "cannot be written"),
        (["--junit", tmp_path / "a", "--markdown", tmp_path / "a"], "file of their own"),
    ):
        with pytest.raises(CommandError, match=message) as refusal:
            call_command(*command, *options)
        assert refusal.value.returncode == 2
