import tomllib
import zipfile
from decimal import Decimal

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from catalog import recommended
from catalog.imports import import_rows, set_table
from catalog.models import Application, BenchmarkSet, Metric, Task, Version
from catalog.suite import load_suite
from tests import factories
from tests.suite.files import FILES, exported, in_model, in_version

pytestmark = pytest.mark.django_db


def contents(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_an_export_holds_no_secret(load, tmp_path, monkeypatch):
    monkeypatch.setenv("JUDGE_KEY", "made-up-key")
    secrets = in_model('api_key_env = "JUDGE_KEY"'), in_version('headers = { Cookie = "made-up" }')
    path = exported(load(*secrets).criteria, tmp_path)
    assert "made-up" not in str(contents(path))
    assert load_suite(path, trusted=False).changes == []


def test_a_criteria_built_in_the_admin_comes_back_unchanged_here_and_elsewhere(tmp_path):
    criteria = recommended.set_up(Application.objects.create(name="가게", language="ko"))
    rows = [{"query": "a\r\nb", "history": "[]", "expected_response": "=1", "topic": "007"}]
    task = factories.task(criteria, rows, {"kind": "f1", "min_value": "0.9"}, inputs=["history"])
    BenchmarkSet.objects.filter(tasks=task).update(name="../a: b?")
    Task.objects.filter(pk=task.pk).update(position=9)
    factories.uploaded_version(task, "last/month", ["yes"])
    factories.http_version(criteria, "http://127.0.0.1:9", body='{"q":"{{query}}", "x":null}')
    chat = {"kind": "chat", "model": "small", "parameters": {"stop": None}, "input_price": 2}
    factories.http_version(criteria, "http://127.0.0.1:9/v1", "chat", body="", **chat)
    path = exported(criteria, tmp_path)
    first = contents(path)
    assert tomllib.loads(first["suite.toml"])["tasks"][-1]["roles"] == {"history": "input"}
    assert load_suite(path, trusted=False).changes == []

    Application.objects.update(name="Out of the way")
    assert contents(exported(load_suite(path, trusted=True).criteria, tmp_path)) == first


def test_an_edited_export_replaces_the_rows_of_the_set_that_it_names(tmp_path):
    task = factories.task(factories.criteria(), factories.questions(1), "exact_match")
    with zipfile.ZipFile(exported(task.criteria, tmp_path)) as archive:
        archive.extractall(tmp_path / "edited")
    next((tmp_path / "edited/sets").iterdir()).write_text("query,expected_response\nnew,one\n")
    (change,) = load_suite(tmp_path / "edited/suite.toml", trusted=True).changes
    assert change.field == "rows"
    assert list(set_table(BenchmarkSet.objects.get())[1]) == [["1", "new", "one"]]


def test_a_detached_output_is_not_attached_again_by_way_of_an_export(load, tmp_path):
    criteria = load().criteria
    (tmp_path / "edited.csv").write_text(FILES["questions.csv"].replace("Rate?", "Limit?"))
    import_rows(BenchmarkSet.objects.get(), tmp_path / "edited.csv")
    path = exported(criteria, tmp_path)
    assert "007" not in contents(path)["outputs/last_month-questions.csv"]
    assert load_suite(path, trusted=False).changes == []


TEXT = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=20)


@settings(
    derandomize=True,
    max_examples=15,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(text=TEXT, score=st.decimals(0, 1, places=6))
def test_any_text_and_limit_survive_export_and_import(load, tmp_path, text, score):
    criteria = load().criteria
    Task.objects.update(description=text)
    Metric.objects.update(pass_score=score)
    Version.objects.filter(name="v1").update(cached_price=score * Decimal(1000))
    assert load_suite(exported(criteria, tmp_path), trusted=False).changes == []
