import pytest
from django.urls import reverse

from catalog.tabular import csv_chunks
from runs.models import Run
from tests import factories
from tests.generation.files import passages, uploaded
from tests.processes import work
from tests.quick.pages import create, downloaded, stage, table, url

OUTPUTS = {"response": "answer", "retrieved_context": "contexts"}


@pytest.fixture
def pk(operator, stand_in):
    made = create(operator, stand_in.model, passages("fees", 5))
    assert stage(made) == "generating"
    work()
    assert stage(made) == "generated"
    return made


def test_the_questions_are_downloaded_filled_in_and_uploaded(operator, pk):
    unfilled = downloaded(operator, "template", pk, "csv")
    operator.post(url("change", pk), {"file": uploaded("a.csv", unfilled)})
    work()
    assert "“llm_answer” is blank in every row" in operator.get(url("change", pk)).text

    rows = table(unfilled)
    for row in rows:
        row |= {"llm_answer": row["expected_response"], "contexts": row["reference_context"]}
    filled = b"".join(csv_chunks(list(rows[0]), (row.values() for row in reversed(rows))))
    operator.post(url("change", pk), {"file": uploaded("a.csv", filled)})
    work()
    grounded = table(downloaded(operator, "result", pk))[::2]
    assert [(line["query"], line["llm_answer"], line["success"]) for line in grounded] == [
        (row["query"], row["llm_answer"], "TRUE") for row in reversed(rows)
    ]


def test_the_file_is_scored_as_it_stands_and_the_questions_are_kept(operator, pk, stand_in):
    settings = {"name": "n", "judge": stand_in.model.pk, "metric_kinds": ["answer_accuracy"]}
    operator.post(url("settings", pk), settings)
    generated = downloaded(operator, "template", pk, "csv")
    first, second, *_removed = table(generated)
    right = {"llm_answer": "수수료는 500원입니다.", "expected_response": "수수료는 500원입니다."}
    rows = [first | right, second | right | {"query": "고친 질문"}, first | right | {"id": "99"}]
    filled = b"".join(csv_chunks(list(first), (row.values() for row in rows)))
    operator.post(url("change", pk), {"file": uploaded("a.csv", filled)})
    work()
    lines = table(downloaded(operator, "result", pk))
    assert [(line["query"], line["success"]) for line in lines] == [
        (row["query"], "TRUE") for row in rows
    ]
    assert downloaded(operator, "template", pk, "csv") == generated
    assert operator.get(url("changelist")).context["lines"][0].row_count == 3


def test_sending_to_a_version_leaves_its_application_as_it_was(operator, pk, stand_in):
    criteria = factories.criteria()
    version = factories.http_version(criteria, f"{stand_in.server.url}/app", outputs=OUTPUTS)
    operator.post(url("change", pk), {"version": version.pk})
    work()
    assert stage(pk) == "completed" and len(table(downloaded(operator, "result", pk))) == 8
    application = criteria.application
    application.refresh_from_db()
    assert (Run.objects.get().language, application.language) == ("ko", "en")
    assert list(application.criteria.values_list("pk", "is_default")) == [(criteria.pk, True)]
    assert not application.benchmark_sets.exists()
    assert "verdicts" not in operator.get(reverse("admin:index")).context["applications"][0]
    assert "점검" in operator.get(reverse("admin:runs_run_changelist")).text


def test_a_version_that_gives_no_contexts_is_refused(operator, pk, stand_in):
    version = factories.http_version(factories.criteria(), f"{stand_in.server.url}/app")
    text = operator.post(url("change", pk), {"version": version.pk}).text
    assert "needs “retrieved_context”, which “v1” does not give" in text
    assert stage(pk) == "generated" and not Run.objects.exists()
