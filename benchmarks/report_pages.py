"""Time building a report and opening its pages, at 10,000 cases and at a million.

    python benchmarks/report_pages.py [CASES...]

Two versions are scored on five metrics, and a tenth of the cases are incorrect. The outputs and
cases are made up and inserted directly, in a database of its own. Clusters are not made.
"""

import os
import random
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import django

METRICS = ("exact_match", "contains", "token_f1", "chrf", "rouge_l")
VERSIONS = ("v1", "v2")


def completed_run(case_count):
    from catalog import bulk
    from runs.engine.slices import complete_if_done
    from runs.models import Case, Output, Slice
    from tests import factories

    chance, criteria = random.Random(0), factories.criteria()
    rows = factories.questions(case_count // len(METRICS) // len(VERSIONS))
    factories.task(criteria, rows, *METRICS)
    for name in VERSIONS:
        factories.http_version(criteria, "http://127.0.0.1/never-called", name)
    run = factories.start(criteria)
    row_ids = sorted(run.tasks.get().rows().values_list("pk", flat=True))
    for fetch in run.fetches.all():
        outputs = [(fetch.pk, pk, "", f'{{"response": "answer {pk}"}}') for pk in row_ids]
        bulk.insert(Output, "fetch_id row_id error values", outputs)
        for scoring in fetch.scorings.all():
            cases = [(scoring.pk, pk, float(chance.random() > 0.1)) for pk in row_ids]
            bulk.insert(Case, "scoring_id row_id score", cases)
        fetch.scorings.update(scored=len(row_ids))
    Slice.objects.update(is_done=True)
    complete_if_done(run)
    return run


def show(name, action, tries=2):
    def timed():
        started, cpu = time.perf_counter(), time.process_time()
        action()
        return time.perf_counter() - started, time.process_time() - cpu

    wall, cpu = min(timed() for _try in range(tries))
    print(f"  {name:30}{wall:7.2f} s, of which this process's CPU {cpu:.2f} s", flush=True)


def measure(case_count):
    from django.db import transaction

    from catalog.background import perform
    from catalog.models import Job
    from evalsite import roles
    from runs.models import Case
    from tests.fixtures import logged_in

    with transaction.atomic():
        run = completed_run(case_count)
    print(f"{case_count:,} cases on {django.db.connection.vendor}")
    cases = Case.objects.filter(scoring__fetch__run=run).values_list("scoring", "row", "score")
    show("one bare read", lambda: list(cases.all()), tries=1)
    Job.objects.filter(pk=run.report.job_id).update(state=Job.State.SENT)
    show("building the report", lambda: perform(run.report.job_id, None), tries=1)
    client, middle = logged_in(roles.REVIEWER), case_count // 20
    pages = {
        "summary": "",
        "comparison": "area/general/",
        "an open cell": "area/general/?cell=only_a",
        "cases, middle page": f"cases/?page={middle + middle // 10}",
        "a cell's middle page": f"cases/?area=general&cell=both_correct&page={middle * 2 // 5}",
        "by score, first page": "cases/?sort=score",
        "by score, middle page": f"cases/?sort=score&page={middle}",
        "search": "cases/?q=question+777",
    }

    def get(path):
        response = client.get(f"/reports/{run.pk}/{path}", headers={"host": "localhost"})
        assert response.status_code == 200

    for name, path in pages.items():
        show(name, lambda path=path: get(path))


if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parents[1]))
    with TemporaryDirectory() as folder:
        os.environ |= {"EVALSITE_DATA_DIR": folder, "DJANGO_SETTINGS_MODULE": "evalsite.settings"}
        django.setup()
        from django.db import connection

        database = connection.settings_dict["NAME"]
        connection.creation.create_test_db(verbosity=0)
        try:
            for count in sys.argv[1:] or (10_000, 1_000_000):
                measure(int(count))
        finally:
            connection.creation.destroy_test_db(database, verbosity=0)
