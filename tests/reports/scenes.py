"""Finished runs whose every case a test chooses."""

from html import unescape
from urllib.parse import urlencode

from django.utils.html import strip_tags

from runs.models import Run
from tests import factories
from tests.processes import work


def answers(pattern):
    """One answer for each sign: + is right, - is wrong and ! is missing, which is an error."""
    kinds = {"+": "answer {}", "-": "wrong {}"}
    return [kinds[sign].format(n) if sign in kinds else None for n, sign in enumerate(pattern)]


def add_task(criteria, patterns, *metrics, rows=None, **fields):
    rows = rows or factories.questions(len(next(iter(patterns.values()))))
    task = factories.task(criteria, rows, *(metrics or ["exact_match"]), **fields)
    for name, pattern in patterns.items():
        factories.uploaded_version(task, name, answers(pattern))
    return task


def finish(criteria, **options):
    run = factories.start(criteria, **options)
    work()
    return Run.objects.get(pk=run.pk)


def finished_run(patterns, *metrics, **fields):
    criteria = factories.criteria()
    add_task(criteria, patterns, *metrics, **fields)
    return finish(criteria)


def paired(only_a=0, only_b=0, both_correct=0, both_incorrect=0, errored=0):
    signs = ["+-"] * only_a + ["-+"] * only_b + ["++"] * both_correct + ["--"] * both_incorrect
    a, b = zip(*signs, *["+!"] * errored, strict=True)
    return {"v1": "".join(a), "v2": "".join(b)}


def text_of(response):
    assert response.status_code == 200
    return " ".join(unescape(strip_tags(response.content.decode())).split())


def cases_url(run, **parameters):
    return f"/reports/{run.pk}/cases/?{urlencode(parameters)}"


def listed(client, url):
    """The row ids on every page of a case list, which must be as many as it says."""
    first = client.get(url).context["page"].paginator
    pages = (client.get(f"{url}&page={number}").context["cards"] for number in first.page_range)
    ids = [int(card.case.key) for cards in pages for card in cards]
    assert len(ids) == first.count
    return ids


def version_ids(run):
    return list(run.versions.values_list("pk", flat=True))
