"""Small runs whose failures lie in known places."""

import json
import re
from html import unescape

from aiohttp import web
from django.urls import reverse

from reports.models import Report
from tests import factories
from tests.loopback import chat_completion
from tests.processes import work

TOPICS = {
    "card": "My credit card was stolen {}, please block the card",
    "loan": "Which mortgage loan rate applies {} for the loan",
    "app": "The mobile app login fails {} with wrong password",
}
WHEN = "today yesterday abroad downtown overnight recently twice suddenly lately there".split()  # noqa: SIM905
REASONS = {"card": "The answer omits the blocking fee.", "loan": "It invents an interest rate."}


def bank_rows(**columns):
    """Twenty rows on each topic. The channel alternates."""
    return [
        {
            "query": wording.format(WHEN[n % 10]),
            "expected_response": "right",
            "topic": topic,
            "channel": ("web", "phone")[n % 2],
            "ticket": f"{topic}-{n}",
        }
        | columns
        for topic, wording in TOPICS.items()
        for n in range(20)
    ]


def answers(rows, is_wrong):
    return ["wrong" if is_wrong(row) else "right" for row in rows]


def on_loans(row):
    return "loan" in row["query"]


def finished(criteria, **options):
    run = factories.start(criteria, **options)
    work()
    return Report.objects.select_related("run", "latest").get(run=run)


def bank_task(*metrics, rows=None, v2_is_wrong=on_loans, language="en"):
    """v1 is always right."""
    rows = rows or bank_rows()
    task = factories.task(factories.criteria(language), rows, *(metrics or ["exact_match"]))
    factories.uploaded_version(task, "v1", answers(rows, lambda row: False))
    factories.uploaded_version(task, "v2", answers(rows, v2_is_wrong))
    return task


def judged_by(model):
    return {"kind": "answer_accuracy", "model": model}


def group_url(report):
    return reverse("reports:group", args=[report.run_id, report.run.tasks.first().area])


def words_on(response):
    return " ".join(unescape(re.sub(r"<[^>]+>", "", response.content.decode())).split())


def listed(client, url):
    """Every case of a Filtered result, as (version, metric, row id)."""
    selection = client.get(url).context["page"].paginator.object_list
    return [(each.fetch.version.name, each.metric.kind, row) for each, row in selection]


def is_naming(body):
    return "<clusters>" in body["messages"][-1]["content"]


def naming_calls(server):
    return [call for call in server.calls if "messages" in call.body and is_naming(call.body)]


def names_for(body, prefix="About"):
    clusters = json.loads(body["messages"][-1]["content"].splitlines()[1])
    entries = [
        {"number": it["number"], "name": f"{prefix} {it['keywords'][0]}", "description": prefix}
        for it in clusters
    ]
    return web.json_response(chat_completion({"clusters": entries}))


def judge(name=names_for, reasons=REASONS):
    """Marks the answer “wrong” incorrect, with a reason that follows the topic."""

    async def handler(request):
        body = await request.json()
        if is_naming(body):
            return name(body)
        shown = body["messages"][-1]["content"]
        is_wrong = "<response>\nwrong" in shown
        reason = reasons["loan" if "loan" in shown else "card"] if is_wrong else "It is right."
        label = "incorrect" if is_wrong else "correct"
        return web.json_response(chat_completion({"reason": reason, "label": label}))

    return handler
