import re

import pytest
from aiohttp import web
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from catalog.models import RowMetadata
from runs.models import Case, CaseDetail, Output, Run
from tests import factories
from tests.loopback import chat_completion, serving
from tests.processes import work
from tests.run_pages.pages import MARKUP, bank_run, rows_url, set_up, text_of
from tests.runs.endpoints import service

pytestmark = pytest.mark.django_db(transaction=True)


def ids(client, run, **query):
    return "".join(row.key for row in client.get(rows_url(run), query).context["rows"])


def test_results_need_a_login_and_the_permission(reviewer):
    run = bank_run()
    nobody = Client()
    nobody.force_login(factories.user())
    whole, task = f"/runs/{run.pk}/results", rows_url(run).rstrip("/")
    for url in (f"{whole}/", f"{whole}.csv", f"{task}/", f"{task}.xlsx"):
        statuses = [client.get(url).status_code for client in (Client(), nobody, reviewer)]
        assert statuses == [302, 403, 200]


def test_the_tasks_show_their_states_and_lead_to_their_rows(reviewer):
    run = bank_run()
    response = reviewer.get(f"/runs/{run.pk}/results/")
    assert "v1 Partial fetch 3/4 1 error 0.33 1 error left out 0.67" in text_of(response)
    assert f'href="{rows_url(run)}"' in response.text


def test_a_row_shows_its_texts_scores_and_latest_metadata(reviewer):
    run = bank_run()
    RowMetadata.objects.filter(key="b").update(values={"topic": "바뀐 주제"})
    assert (
        'id b topic 바뀐 주제 Input Say "hi" Reference hi Output hi there '
        "Thinking, which is not scored Let me greet. "
        "Scores exact_match 0.00 Incorrect Right Wrong Clear contains 1.00 Correct"
    ) in text_of(reviewer.get(rows_url(run)))


def test_filters_take_a_row_after_its_cases(reviewer):
    run = bank_run()
    contains = run.tasks.get().metrics.get(kind="contains").pk
    shown = ["", "correct", "incorrect", "errors", "unknown"]
    assert [ids(reviewer, run, show=show) for show in shown] == ["abcd", "a", "bc", "d", "abcd"]
    by_one = [ids(reviewer, run, show=show, metric=contains) for show in shown[:4]]
    assert by_one == ["abcd", "ab", "c", "d"]
    assert ids(reviewer, run, show="correct", version=run.versions.last().pk) == "abcd"


def test_search_looks_in_the_text_and_not_in_its_json(reviewer):
    run = bank_run()
    CaseDetail.objects.create(
        scoring=Case.objects.order_by("scoring", "row").first().scoring,
        row=Case.objects.order_by("scoring", "row").first().row,
        reason="Polite enough.",
    )
    expected = {
        "금리": "a",
        'say "HI"': "b",
        "THERE": "b",
        "100%": "c",
        "%": "c",
        "_": "",
        "cards": "cd",
        "polite": "a",
        "query": "",
        "\0": "",
    }
    assert {words: ids(reviewer, run, q=words) for words in expected} == expected
    assert ids(reviewer, run, q="cards", show="incorrect") == "c"
    assert ids(reviewer, run, q="o", show="correct") == "a"


def test_another_runs_task_version_or_metric_is_not_found(reviewer):
    run, other = bank_run(), bank_run()
    assert reviewer.get(f"/runs/{run.pk}/results/{other.tasks.get().pk}/").status_code == 404
    for query in ({"version": other.versions.first().pk}, {"metric": "x"}):
        assert reviewer.get(rows_url(run), query).status_code == 404


def test_pages_keep_the_filters_and_take_a_fixed_number_of_queries(reviewer, server):
    run = factories.start(set_up(server, 21, ["exact_match", "contains"]))
    work()
    counts = []
    for page in (1, 3):
        with CaptureQueriesContext(connection) as queries:
            response = reviewer.get(rows_url(run), {"show": "correct", "q": "answer", "page": page})
        counts.append(len(queries))
    assert counts[0] == counts[1] < 30
    assert [row.key for row in response.context["rows"]] == ["21"]
    assert 'href="?show=correct&amp;q=answer&amp;page=2"' in response.text
    assert re.search(r"Latency \d+ ms", text_of(response))


def test_a_judges_labels_reason_and_unreadable_reply_are_shown_as_text(reviewer):
    async def judge(request, body):
        claims = [{"claim": MARKUP, "label": "contradicted"}]
        asked = body["response_format"]["json_schema"]["schema"]["properties"]["sentences"]
        verdict = {"reason": f"Why {MARKUP}", "sentences": dict.fromkeys(asked["required"], claims)}
        is_readable = "Readable" in str(body)
        return web.json_response(chat_completion(verdict if is_readable else f"Raw {MARKUP}"))

    with serving(service(override=judge)) as server:
        criteria = factories.criteria()
        rows = [{"query": MARKUP, "retrieved_context": "Text.", MARKUP: MARKUP}] * 2
        metric = {"kind": "groundedness", "model": factories.model(server.url), "name": MARKUP}
        task = factories.task(criteria, rows, metric, name=MARKUP)
        factories.uploaded_version(task, MARKUP, ["Readable.", "Other."])
        run = factories.start(criteria)
        work()
    CaseDetail.objects.exclude(error="").update(extras={"Risk level": "high"})
    Run.objects.update(name=MARKUP)
    response = reviewer.get(rows_url(run))
    for words in (f"Why {MARKUP}", f"contradicted {MARKUP}", f"model's reply Raw {MARKUP}"):
        assert words in text_of(response)
    assert "Risk level high" in text_of(response)
    assert "<img src=x" not in response.text + reviewer.get(f"/runs/{run.pk}/results/").text


def test_a_run_in_progress_shows_what_it_has(reviewer, server):
    run = factories.start(set_up(server, 2))
    assert "No outputs yet" in text_of(reviewer.get(rows_url(run)))
    row = run.tasks.get().rows().first()
    Output.objects.create(fetch=run.fetches.get(), row=row, values={"response": ["x", {"y": 1}]})
    page = text_of(reviewer.get(rows_url(run)))
    assert 'Output x {"y": 1} Scores exact_match Waiting' in page
    assert "results so far" in page


def test_an_outputs_only_run_shows_its_outputs_and_errors(reviewer):
    run = bank_run(outputs_only=True)
    assert (ids(reviewer, run), ids(reviewer, run, show="errors")) == ("abcd", "d")
    assert "Outputs only" in text_of(reviewer.get(rows_url(run)))


def test_a_very_long_output_is_cut_and_says_so(reviewer):
    run = bank_run()
    Output.objects.filter(error="").update(values={"response": ["x" * 15_000] * 100})
    page = text_of(reviewer.get(rows_url(run)))
    assert page.count("Cut short here.") == 3
    assert len(page) < 100_000
