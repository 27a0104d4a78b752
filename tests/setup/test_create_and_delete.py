import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from catalog.models import Application, Metric, Module, Version
from runs.models import Case
from tests import factories
from tests.processes import work
from tests.setup.forms import URL, model_form, page_of, text_of

ADD = "/admin/catalog/application/add/"
BANK = {"name": "Bank", "type": "rag", "language": "ko"}


def test_a_new_application_has_tasks_and_leads_to_its_first_version(operator):
    response = operator.post(ADD, BANK, follow=True)
    application = Application.objects.get()
    assert application.criteria.get(is_default=True).tasks.count() == 4
    initial = response.context["adminform"].form.initial
    assert (initial["application"], initial["name"]) == (application.pk, "v1")


def test_its_language_starts_as_the_users(operator):
    form = operator.get(ADD, headers={"Accept-Language": "ko-KR"}).context["adminform"].form
    assert form["language"].value() == "ko"


def test_registering_a_judge_gives_the_templates_their_judge_metrics(operator):
    operator.post(ADD, BANK)
    assert not Metric.objects.filter(model__isnull=False).exists()
    operator.post("/admin/catalog/evaluationmodel/add/", model_form(URL))
    assert Metric.objects.filter(model__name="judge").exists()


def test_removing_a_module_never_takes_its_versions_along(operator, criteria):
    module = Module.objects.create(application=criteria.application, name="Retriever")
    version = factories.http_version(criteria, URL, module=module)
    row = {"0-id": module.pk, "0-name": module.name, "0-DELETE": "on"}
    counts = {"TOTAL_FORMS": 1, "INITIAL_FORMS": 1}
    form = BANK | {f"modules-{name}": value for name, value in (row | counts).items()}
    assert "still has versions" in text_of(operator.post(page_of(criteria.application), form))
    version.delete()
    operator.post(page_of(criteria.application), form)
    assert not Module.objects.exists()


def test_what_an_unfinished_run_calls_is_refused_with_its_name(operator, criteria):
    model = factories.model(URL)
    factories.task(criteria, factories.questions(2), {"kind": "answer_accuracy", "model": model})
    version = factories.http_version(criteria, URL)
    run = factories.start(criteria)
    for needed in (version, model, criteria.application):
        page = text_of(operator.post(page_of(needed, "delete"), {"post": "yes"}))
        assert "cannot be deleted" in page
        assert run.name in page
        needed.refresh_from_db()


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("model", [Version, Application])
def test_what_a_completed_run_used_is_deleted_without_reading_its_rows(operator, criteria, model):
    task = factories.task(criteria, factories.questions(3), "exact_match")
    factories.uploaded_version(task, "v1", ["a", "b", "c"])
    factories.start(criteria)
    work()
    address = page_of(model.objects.get(), "delete")
    with CaptureQueriesContext(connection) as queries:
        assert "Completed runs and their reports are kept" in text_of(operator.get(address))
        operator.post(address, {"post": "yes"})
    assert (model.objects.count(), Case.objects.count()) == (0, 3)
    large = ('"catalog_row"', '"catalog_uploadedoutput"', '"runs_case"', '"runs_output"')
    assert not [query for query in queries if any(table in query["sql"] for table in large)]
