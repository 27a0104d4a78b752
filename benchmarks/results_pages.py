"""Time the run list and the results pages on a run of a million cases.

    python benchmarks/results_pages.py [ROWS]

One task has ROWS rows (250,000 by default) and four metrics, and a tenth of its cases are
incorrect. The outputs and cases are made up and inserted directly, in a database of its own.
"""

import os
import random
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import django

METRICS = ("exact_match", "contains", "token_f1", "chrf")
WORDS = ["대출", "금리", "한도", "예금", "수수료", "loan", "rate", "limit", "deposit", "fee"]


def made_up_run(row_count):
    from catalog import bulk
    from runs.models import Case, Output
    from tests import factories

    chance = random.Random(0)

    def text(words):
        return " ".join(chance.choices(WORDS, k=words))

    criteria = factories.criteria()
    rows = [{"query": f"{text(10)} #{n}", "expected_response": text(10)} for n in range(row_count)]
    factories.task(criteria, rows, *METRICS)
    factories.http_version(criteria, "http://127.0.0.1/never-called")
    run = factories.start(criteria)
    fetch = run.fetches.get()
    row_ids = list(fetch.task.rows().order_by("pk").values_list("pk", flat=True))
    outputs = [(fetch.pk, pk, 5, "", bulk.json_text({"response": text(40)})) for pk in row_ids]
    bulk.insert(Output, "fetch_id row_id latency_ms error values", outputs)
    for scoring in fetch.scorings.all():
        cases = [(scoring.pk, pk, float(chance.random() > 0.1)) for pk in row_ids]
        bulk.insert(Case, "scoring_id row_id score", cases)
    run.fetches.update(fetched=row_count)
    fetch.scorings.update(scored=row_count)
    return run


def measure(row_count):
    from django.db import connection, transaction

    from evalsite import roles
    from tests.fixtures import logged_in

    with transaction.atomic():
        run = made_up_run(row_count)
    task = run.tasks.get()
    rows = f"/runs/{run.pk}/results/{task.pk}"
    metric = f"metric={task.metrics.first().pk}"
    pages = {
        "run list, expanded": f"/admin/runs/run/?open={run.pk}",
        "first page": f"{rows}/",
        "last page": f"{rows}/?page={row_count}",
        "incorrect by one metric": f"{rows}/?show=incorrect&{metric}",
        "incorrect by any metric": f"{rows}/?show=incorrect",
        "correct by all, last page": f"{rows}/?show=correct&page={row_count}",
        "errors": f"{rows}/?show=errors",
        "search": f"{rows}/?q=%2312345",
        "CSV of incorrect by one metric": f"{rows}.csv?show=incorrect&{metric}",
    }
    client = logged_in(roles.OPERATOR)
    print(f"{row_count * len(METRICS):,} cases on {connection.vendor}, best of three")
    for name, url in pages.items():
        wall, cpu = min(seconds_for(client, url) for _try in range(3))
        print(f"{name:32}{wall:7.2f} s, of which this process's CPU {cpu:.2f} s")


def seconds_for(client, url):
    started, cpu = time.perf_counter(), time.process_time()
    response = client.get(url, headers={"host": "localhost"})
    assert response.status_code == 200 and response.getvalue()
    return time.perf_counter() - started, time.process_time() - cpu


if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parents[1]))
    with TemporaryDirectory() as folder:
        os.environ |= {"EVALSITE_DATA_DIR": folder, "DJANGO_SETTINGS_MODULE": "evalsite.settings"}
        django.setup()
        from django.db import connection

        name = connection.settings_dict["NAME"]
        connection.creation.create_test_db(verbosity=0)
        try:
            measure(int(sys.argv[1]) if sys.argv[1:] else 250_000)
        finally:
            connection.creation.destroy_test_db(name, verbosity=0)
