"""What the tests of the run pages have in common."""

import re
from html import unescape

from django.contrib.messages import get_messages
from django.urls import reverse
from django.utils.html import strip_tags

from catalog.models import Metric
from tests import factories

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
