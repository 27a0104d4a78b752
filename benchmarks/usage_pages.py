"""Time a run's usage summary, its recomputation and its pages.

    python benchmarks/usage_pages.py [OUTPUTS]

One version has OUTPUTS outputs (10,000 by default), each with its call, a judge's call and a case.
They are made up and inserted directly, in a database of its own.
"""

import os
import random
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import django
from django.core.management import call_command

ROWS_PER_INSERT = 10_000


def insert_results(fetch, numbers, chance):
    from django.db import connection

    from catalog import bulk
    from catalog.models import Row
    from runs.models import Call, Case, Output

    set_id, scoring = fetch.task.benchmark_set_id, fetch.scorings.get()
    now = connection.ops.adapt_datetimefield_value(fetch.run.created_at)
    rows, outputs, cases, calls = [], [], [], []
    for n in numbers:
        sent, received, ms = (int(chance.lognormvariate(mean, 0.5)) for mean in (7, 5, 6.5))
        usage = {"prompt_tokens": sent, "completion_tokens": received}
        reply = bulk.json_text({"answer": "word " * 60, "usage": usage})
        rows.append((n, set_id, str(n), n, 1, '{"query": "a question"}', 0, 0))
        outputs.append((fetch.pk, n, ms, "", bulk.json_text({"response": "word " * 60})))
        cases.append((scoring.pk, n, float(chance.random() > 0.1)))
        for model_id, kept in ((None, reply), (scoring.metric.model_id, "")):
            calls.append((fetch.pk, n, model_id, "used", ms, sent, received, 0, False, kept, now))
    hashes = "inputs_hash content_hash"
    bulk.insert(Row, f"id benchmark_set_id key position added_in values {hashes}", rows)
    bulk.insert(Output, "fetch_id row_id latency_ms error values", outputs)
    bulk.insert(Case, "scoring_id row_id score", cases)
    counts = "latency_ms input_tokens output_tokens cached_tokens"
    bulk.insert(Call, f"fetch_id row_id model_id outcome {counts} streamed reply created_at", calls)


def made_up_run(output_count):
    from django.db import transaction

    from reports.build import note_completion
    from runs.models import Run, Slice
    from tests import factories
    from tests.usage.scenes import PRICED

    criteria, nowhere = factories.criteria(), "http://127.0.0.1/never-called"
    judged = {"kind": "similarity", "model": factories.model(nowhere)}
    factories.task(criteria, factories.questions(1), judged)
    factories.http_version(criteria, nowhere, **PRICED)
    run = factories.start(criteria)
    fetch, chance, numbers = run.fetches.get(), random.Random(0), range(2, output_count + 2)
    for start in range(0, output_count, ROWS_PER_INSERT):
        with transaction.atomic():
            insert_results(fetch, numbers[start : start + ROWS_PER_INSERT], chance)
    run.fetches.update(fetched=output_count)
    fetch.scorings.update(scored=output_count)
    Slice.objects.update(is_done=True)
    Run.objects.update(state=Run.State.COMPLETED, finished_at=run.created_at)
    run.refresh_from_db()
    note_completion(run)
    perform(run.report.job)
    return run


def perform(job):
    from catalog import background
    from catalog.models import Job

    Job.objects.filter(pk=job.pk).update(state=Job.State.SENT)
    background.perform(job.pk, None)
    assert Job.objects.get(pk=job.pk).state == Job.State.DONE


def timed(name, action, tries=3):
    times = []
    for _try in range(tries):
        wall, processor = time.perf_counter(), time.process_time()
        action()
        times.append((time.perf_counter() - wall, time.process_time() - processor))
    print(f"{name:24}{min(times)[0]:8.3f} s{min(t[1] for t in times):8.3f} s of this process's CPU")


def measure(output_count):
    from evalsite import roles
    from tests.fixtures import logged_in
    from tests.usage.scenes import save_settings
    from usage import jobs, summary

    run, client = made_up_run(output_count), logged_in(roles.PRICING_ADMINISTRATOR)
    client.defaults["HTTP_HOST"], version = "localhost", run.versions.get()

    def show(url):
        assert "$" in client.get(url).text

    def recompute():
        save_settings(client, run, version, cached_tokens_path="usage.cached")
        perform(jobs.latest_summary_job(run))

    timed("summary", lambda: summary.build(run), 1)
    timed("Usage tab", lambda: show(f"/reports/{run.pk}/usage/"))
    timed("Run detail", lambda: show(f"/reports/{run.pk}/run/"))
    timed("ledger", lambda: show("/admin/usage/ledger/"))
    timed("Usage settings", lambda: show(f"/runs/{run.pk}/usage/settings/"))
    timed("rows behind a bar", lambda: show(f"/runs/{run.pk}/usage/{version.pk}/"), 1)
    timed("recomputation", recompute, 1)


if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parents[1]))
    with TemporaryDirectory() as folder:
        os.environ.pop("DATABASE_URL", None)
        os.environ |= {"EVALSITE_DATA_DIR": folder, "DJANGO_SETTINGS_MODULE": "evalsite.settings"}
        django.setup()
        call_command("migrate", verbosity=0)
        measure(int(sys.argv[1]) if sys.argv[1:] else 10_000)
