import re
from decimal import Decimal

import pytest

from catalog.models import Criteria, Metric, Module
from runs.models import Run
from tests import factories
from tests.run_pages.pages import (
    LIST,
    MARKUP,
    PRICED,
    everything,
    last_message,
    launch_url,
    set_up,
    text_of,
)

LAUNCH = f"{LIST}launch/"


def boxes(response, state):
    found = re.findall(rf'name="(\w+s)" value="(\d+)"[^>]* {state}', response.text)
    return {name: [int(pk) for n, pk in found if n == name] for name, _pk in found}


def start(client, criteria, **fields):
    defaults = {"step": "start", "name": "Run#1", "after": 0}
    return client.post(launch_url(criteria), everything(criteria) | defaults | fields)


@pytest.mark.parametrize("role", ["reviewer", "pricing_administrator"])
def test_launching_needs_the_permission(role, request, server):
    client = request.getfixturevalue(role)
    criteria = set_up(server)
    assert client.get(LAUNCH).status_code == 403
    assert start(client, criteria).status_code == 403
    assert not Run.objects.exists()


def test_launch_opens_on_the_default_criteria_with_all_ticked(operator, server):
    criteria = set_up(server)
    Criteria.objects.create(application=criteria.application, name="Earlier", pk=0)
    response = operator.get(LAUNCH)
    assert response.context["offer"].criteria == criteria
    assert boxes(response, "checked") == everything(criteria)


def test_the_default_criteria_is_that_of_the_application_last_run(operator, server):
    set_up(server)
    run = factories.start(set_up(server))
    assert operator.get(LAUNCH).context["offer"].criteria == run.criteria


def test_an_empty_site_and_an_empty_criteria_say_what_to_do(operator):
    assert "Add an application" in text_of(operator.get(LAUNCH))
    criteria = factories.criteria()
    response = operator.get(LAUNCH)
    assert "This Criteria has no tasks" in text_of(response)
    assert f"/admin/catalog/criteria/{criteria.pk}/change/" in response.text


@pytest.mark.parametrize("query", ["criteria=x", "criteria=99999", "again=x", f"again={10**30}"])
def test_an_unknown_criteria_or_run_is_not_found(operator, query):
    assert operator.get(f"{LAUNCH}?{query}").status_code == 404


def test_each_criteria_remembers_its_ticks_and_new_things_start_ticked(operator, server):
    criteria = set_up(server, metrics=["exact_match", "contains"])
    other = Criteria.objects.create(application=criteria.application, name="Nightly")
    ticks = everything(criteria)
    ticks["metrics"].pop()
    response = operator.post(
        launch_url(criteria), ticks | {"step": "switch", "switch_to": other.pk}
    )
    assert response.url == launch_url(other)
    added = Metric.objects.create(task=criteria.tasks.get(), kind="token_f1")
    ticks["metrics"].append(added.pk)
    assert boxes(operator.get(launch_url(criteria)), "checked") == ticks


def test_what_cannot_run_is_disabled_says_why_and_is_ticked_once_it_can(operator, server):
    criteria = set_up(server, metrics=["exact_match", "answer_accuracy"])
    ticks = everything(criteria)
    judged = ticks["metrics"].pop()
    no_url = factories.http_version(criteria, "", "v2")
    module = Module.objects.create(application=criteria.application, name="Router")
    no_task = factories.http_version(criteria, server.url, "router", module=module)
    response = operator.get(launch_url(criteria))
    assert boxes(response, "checked") == ticks
    assert boxes(response, "disabled") == {"versions": [no_url.pk, no_task.pk], "metrics": [judged]}
    for reason in ("It has no URL.", "It needs an evaluation model.", "has no task for it."):
        assert reason in text_of(response)

    operator.post(launch_url(criteria), ticks | {"step": "confirm"})
    Metric.objects.filter(pk=judged).update(model=factories.model(server.url))
    assert judged in boxes(operator.get(launch_url(criteria)), "checked")["metrics"]


def test_the_confirmation_counts_outputs_and_results_and_starts_nothing(operator, server):
    criteria = set_up(server, 7, ["exact_match", "contains"])
    factories.task(criteria, factories.questions(3), "exact_match")
    factories.http_version(criteria, server.url, "v2")
    confirm = everything(criteria) | {"step": "confirm"}

    def page(**options):
        return operator.post(launch_url(criteria), confirm | options)

    assert 'value="Run#1"' in page().text
    assert "Expected outputs 20 Expected results 34" in text_of(page())
    assert "outputs 16 Expected results 26" in text_of(page(is_trial="on", sample_size=5))
    assert "outputs 20 Expected results 0" in text_of(page(outputs_only="on", sample_size=5))
    assert not Run.objects.exists()


def test_start_queues_the_run_with_its_name_and_options(operator, server):
    criteria = set_up(server, **PRICED)
    options = {"is_trial": "on", "sample_size": 2, "spending_cap": "1.5"}
    response = start(operator, criteria, name=" 출시 전 ", **options)
    run = Run.objects.get()
    assert response.url == f"{LIST}?open={run.pk}"
    assert (run.name, run.sample_size, run.spending_cap) == ("출시 전", 2, Decimal("1.5"))
    assert run.created_by == operator.user.username


def test_a_default_name_follows_the_number_that_the_run_gets(operator, server):
    criteria = set_up(server)
    factories.start(criteria)
    start(operator, criteria)
    run = Run.objects.first()
    assert (run.name, Run.objects.count()) == (f"Run#{run.pk}", 2)


def test_a_double_click_starts_one_run_and_a_new_confirmation_another(operator, server):
    criteria = set_up(server)
    assert start(operator, criteria).url == start(operator, criteria).url
    start(operator, criteria, after=Run.objects.get().pk)
    assert Run.objects.count() == 2


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"name": "  "}, "A run needs a name."),
        ({"versions": []}, "Choose at least one version."),
        ({"metrics": []}, "No task and metric is chosen for it."),
        ({"is_trial": "on"}, "Say how many rows the trial takes."),
        ({"is_trial": "on", "sample_size": 0}, "Rows for each task: Ensure"),
        ({"spending_cap": "NaN"}, "Spending cap: Enter a number."),
        ({"spending_cap": "5"}, "A spending cap needs every price"),
        ({"tasks": ["x"]}, "Select a valid choice."),
    ],
)
def test_choices_that_cannot_run_are_refused_with_the_reason(operator, server, fields, reason):
    assert reason in text_of(start(operator, set_up(server), **fields))
    assert not Run.objects.exists()


def test_run_again_repeats_the_choices(operator, server):
    criteria = set_up(server, **PRICED)
    ticks = everything(criteria)
    run = factories.start(criteria, sample_size=2, spending_cap=Decimal("3.5"))
    factories.task(criteria, factories.questions(1), "contains")
    response = operator.get(f"{LAUNCH}?again={run.pk}")
    assert boxes(response, "checked") == ticks
    options = response.context["form"].initial
    assert (options["is_trial"], options["sample_size"], options["spending_cap"]) == (True, 2, 3.5)

    criteria.delete()
    assert "has been deleted" in last_message(operator.get(f"{LAUNCH}?again={run.pk}"))


def test_names_stay_text(operator, server):
    criteria = set_up(server, metrics=[{"kind": "exact_match", "name": MARKUP}], name=MARKUP)
    criteria.tasks.update(name=MARKUP)
    confirmation = operator.post(launch_url(criteria), everything(criteria) | {"step": "confirm"})
    start(operator, criteria, name=MARKUP)
    expanded = operator.get(LIST, {"open": Run.objects.get().pk})
    for response in (operator.get(LAUNCH), confirmation, expanded):
        assert MARKUP in text_of(response)
        assert "<img src=x" not in response.text
