import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from catalog.changes import save_logged
from catalog.models import Change, Worker
from tests import factories
from tests.processes import work
from tests.setup.forms import URL, page_of, text_of

CHANGES = "/admin/catalog/change/"


def sidebar(client):
    groups = client.get("/admin/").context["sidebar_navigation"]
    return [str(item["title"]) for group in groups for item in group["items"]]


def next_button(client):
    step = client.get("/admin/").context["applications"][0]["checklist"].next
    assert client.get(step.link).status_code == 200
    return step.button


def evaluated_application():
    criteria = factories.criteria()
    task = factories.task(criteria, factories.questions(2), "exact_match")
    factories.uploaded_version(task, "good", ["answer 0", "answer 1"])
    factories.uploaded_version(task, "bad", ["no", "no"])
    factories.start(criteria)
    work()
    return criteria


def test_a_visitor_is_led_to_the_one_login_page(client, db):
    address, _status = client.get(CHANGES, follow=True).redirect_chain[-1]
    assert address == f"/login/?next={CHANGES}"


@pytest.mark.parametrize("address", ["/admin/", "/admin/login/", CHANGES])
def test_a_reviewer_is_refused_and_told_why(reviewer, address):
    response = reviewer.get(address, follow=True)
    assert response.status_code == 403
    assert "ask an administrator for the Operator role" in text_of(response)


def test_the_sidebar_offers_what_the_user_may_open(operator, superuser):
    shared = ["Dashboard", "Runs", "Quick evaluation", "Criteria", "Benchmarks", "Applications"]
    shared += ["Models", "Usage", "Reports", "Change log", "API tokens"]
    assert sidebar(operator) == shared
    assert sidebar(superuser) == [*shared, "Users"]


def test_the_home_page_always_offers_the_next_step(operator):
    assert "Add an application" in text_of(operator.get("/admin/"))
    criteria = factories.criteria()
    assert next_button(operator) == "Add a version"
    factories.http_version(criteria, "")
    assert next_button(operator) == "Finish setting it up"
    factories.http_version(criteria, URL, "v2")
    assert next_button(operator) == "Upload a benchmark set"
    factories.benchmark_set(criteria.application, factories.questions(1))
    assert next_button(operator) == "Add a task"
    factories.task(criteria, factories.questions(1), "exact_match")
    assert next_button(operator) == "Run evaluation"


def test_the_home_page_warns_while_no_worker_is_alive(operator):
    assert "No worker is running" in text_of(operator.get("/admin/"))
    Worker.objects.create(host="here", pid=1, run_processes=1)
    assert "1 worker is running" in text_of(operator.get("/admin/"))


@pytest.mark.django_db(transaction=True)
def test_the_home_page_has_the_latest_verdicts_and_the_runs_in_progress(operator):
    criteria = evaluated_application()
    factories.start(criteria, sample_size=1)
    work()
    waiting = factories.start(criteria)
    response = operator.get("/admin/")
    verdicts = response.context["applications"][0]["verdicts"]
    assert {each["name"]: each["label"] for each in verdicts} == {"good": "Pass", "bad": "Fail"}
    assert [(each.run, each.percent) for each in response.context["runs"]] == [(waiting, 0)]
    assert "Trial on 1 row" in text_of(response)


@pytest.mark.django_db(transaction=True)
def test_more_applications_cost_no_more_queries(operator):
    def count_after_adding():
        criteria = evaluated_application()
        factories.start(criteria)
        save_logged(factories.model(URL), None)
        with CaptureQueriesContext(connection) as queries:
            for page in ("application", "version", "evaluationmodel", "change"):
                operator.get(f"/admin/catalog/{page}/")
            operator.get("/admin/")
        return len(queries)

    assert count_after_adding() >= count_after_adding()


def test_the_change_log_is_searched_by_the_names_that_it_shows(operator, criteria):
    version = factories.http_version(criteria, URL)
    version.timeout, version.concurrency = 5, 2
    save_logged(version, operator.user)
    for term, language in (("time limit", "en"), ("시간 제한", "ko")):
        response = operator.get(CHANGES, {"q": term}, headers={"Accept-Language": language})
        [found] = response.context["cl"].result_list
        assert (found.before, found.after) == ("60", "5")
    filtered = operator.get(CHANGES, {"field": "concurrency", "model": "catalog.version"})
    assert [change.after for change in filtered.context["cl"].result_list] == ["2"]


def test_nobody_can_edit_the_change_log(superuser):
    change = Change.objects.create(model="catalog.version", object_id=1, field="url")
    for address in (f"{CHANGES}add/", page_of(change), page_of(change, "delete")):
        assert superuser.post(address, {"post": "yes"}).status_code == 403
