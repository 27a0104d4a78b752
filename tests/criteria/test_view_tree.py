from django.db import connection
from django.test.utils import CaptureQueriesContext

from catalog.models import Metric
from tests import factories
from tests.criteria.pages import NOWHERE, url


def tree(client, criteria):
    return client.get(url("criteria_change", criteria)).text


def test_the_tree_says_why_a_metric_cannot_be_chosen(operator, criteria):
    factories.http_version(criteria, NOWHERE)
    factories.task(criteria, [{"query": "q"}], "tone", "exact_match", name="<b>Bare</b>")
    page = tree(operator, criteria)
    assert "It needs an evaluation model." in page
    assert "It needs “expected_response”" in page
    assert "<b>Bare" not in page


def test_a_metric_that_only_one_version_cannot_feed_names_that_version(operator, metric):
    criteria = metric.task.criteria
    factories.http_version(criteria, NOWHERE, "old")
    factories.http_version(criteria, NOWHERE, "new", outputs={"intent": "intent"})
    Metric.objects.update(mapping={"response": "intent"})
    page = tree(operator, criteria)
    assert "nor an output of “old”" in page
    assert "cannot be chosen" not in page


def test_a_missing_version_is_said_once_and_not_of_each_metric(operator, metric):
    page = tree(operator, metric.task.criteria)
    assert "has no version to evaluate" in page
    assert "cannot be chosen" not in page


def test_the_trees_queries_do_not_grow_with_its_tasks(operator, task):
    factories.uploaded_version(task, "v1", ["a"] * 4)
    judged = {"kind": "tone", "model": factories.model(NOWHERE)}
    counts = []
    for _round in range(2):
        factories.task(task.criteria, factories.questions(1), "f1", judged)
        with CaptureQueriesContext(connection) as queries:
            tree(operator, task.criteria)
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_the_list_counts_tasks_and_metrics(operator, task):
    factories.task(task.criteria, factories.questions(1), "f1", "bleu")
    (listed,) = operator.get(url("criteria_changelist")).context["cl"].result_list
    assert (listed.tasks_in, listed.metrics_in) == (2, 3)
