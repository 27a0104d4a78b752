"""What the tests of the run pages have in common."""

import re
from html import unescape

from django.contrib.messages import get_messages
from django.urls import reverse
from django.utils.html import strip_tags

from catalog.models import Metric
from tests import factories
from tests.processes import work

LIST = "/admin/runs/run/"
MARKUP = '<img src=x onerror="alert(1)">'
# Each call to the version costs 0.01.
PRICED = {
    "input_price": 5,
    "output_price": 50,
    "input_tokens_path": "usage.prompt_tokens",
    "output_tokens_path": "usage.completion_tokens",
}


def set_up(server, rows=3, metrics=("exact_match",), **version):
    criteria = factories.criteria()
    factories.task(criteria, factories.questions(rows), *metrics)
    factories.http_version(criteria, f"{server.url}/app", **version)
    return criteria


def launch_url(criteria):
    return reverse("admin:runs_run_launch", query={"criteria": criteria.pk})


def everything(criteria):
    return {
        "versions": [version.pk for version in criteria.application.versions.all()],
        "tasks": [task.pk for task in criteria.tasks.all()],
        "metrics": [metric.pk for metric in Metric.objects.filter(task__criteria=criteria)],
    }


def text_of(response):
    assert response.status_code == 200
    return re.sub(r"\s+", " ", unescape(strip_tags(response.text.replace("<", " <"))))


def last_message(response):
    return str(list(get_messages(response.wsgi_request))[-1])


def bank_run(**options):
    """v1 has a right, a half right, a wrong and a missing answer. All those of v2 are right."""
    cells = [
        ("a", "대출 금리는?", "4.5", "loans"),
        ("b", 'Say "hi"', "hi", "chat"),
        ("c", "Is it 100% safe?", "no", "cards"),
        ("d", "Annual fee?", "free", "cards"),
    ]
    names = ("id", "query", "expected_response", "topic")
    rows = [dict(zip(names, row, strict=True)) for row in cells]
    criteria = factories.criteria()
    task = factories.task(criteria, rows, "exact_match", "contains")
    thought = {"response": "hi there", "thinking": "Let me greet."}
    factories.uploaded_version(task, "v1", ["4.5", thought, "=1+1", None])
    factories.uploaded_version(task, "v2", [row["expected_response"] for row in rows])
    run = factories.start(criteria, **options)
    work()
    return run


def rows_url(run):
    return reverse("runs:task", args=[run.pk, run.tasks.first().pk])
