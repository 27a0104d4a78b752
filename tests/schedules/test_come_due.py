from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone
from django_q.conf import Conf
from django_q.models import Schedule as Timer

from evalsite.processes import cluster
from runs import control, schedules
from runs.models import Delivery, Firing, Run
from tests.loopback import answering, serving
from tests.processes import wait_until, work
from tests.reports.scenes import text_of
from tests.schedules.pages import come_due, criteria_with, page_url, scheduled

pytestmark = pytest.mark.django_db(transaction=True)


def test_after_downtime_a_served_site_and_a_worker_start_one_run(site, operator):
    with serving(answering({})) as hook:
        scheduled(operator, criteria_with({"v1": "+"}), frequency="hourly", webhook=hook.url)
        Timer.objects.update(next_run=timezone.now() - timedelta(days=3))
        site.env["EVALSITE_RUN_PROCESSES"] = "1"
        site.start("worker")
        site.serve()
        wait_until(Delivery.objects.exclude(delivered_at=None).exists, seconds=150)
    assert Firing.objects.get().run == Run.objects.get(state="completed")
    assert timezone.now() < Timer.objects.get().next_run
    assert ["v1 passes" in call.body["text"] for call in hook.calls] == [True]


@pytest.mark.parametrize(("only_run_id", "fires"), [(1, False), (None, True)])
def test_a_commands_own_workers_fire_no_schedule(monkeypatch, only_run_id, fires):
    seen = []
    monkeypatch.setattr(Conf, "SCHEDULER", None)
    monkeypatch.setattr(cluster, "Child", lambda *_arguments: seen.append(Conf.SCHEDULER))
    cluster.Cluster([], only_run_id, calls_models=False).tend()
    assert seen == [fires]


def test_machines_that_fire_at_once_start_one_run(operator):
    schedule = scheduled(operator, criteria_with({"v1": "+"}))

    def fire(hour):
        schedules.fire(None, schedule.pk, f"2026-01-01T0{hour}:00+00:00")
        connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(fire, [1, 1, 2, 3]))
    assert (Run.objects.count(), Firing.objects.count()) == (1, 3)
    assert text_of(operator.get(page_url(schedule.criteria))).count("Did not start") == 2


def test_a_paused_run_visibly_blocks_the_next_until_it_is_stopped(operator):
    schedule = scheduled(operator, criteria_with({"v1": "+"}))
    schedules.fire(None, schedule.pk, "2026-01-01T00:00+00:00")
    Run.objects.update(state="paused", pause_reason="The quota is spent.")
    come_due(schedule)
    work()
    assert "was still paused" in Firing.objects.first().refusal
    tree = text_of(operator.get(f"/admin/catalog/criteria/{schedule.criteria_id}/change/"))
    assert "until it is resumed or stopped. The quota is spent." in tree
    control.stop(Run.objects.get())
    come_due(schedule)
    work()
    assert Firing.objects.first().run.state == "completed"


def test_a_refused_launch_shows_why(operator):
    schedule = scheduled(operator, criteria_with({"v1": "+"}))
    schedule.versions.get().delete()
    come_due(schedule)
    work()
    page = text_of(operator.get(page_url(schedule.criteria)))
    assert "did not start: Choose at least one version." in page


def test_one_that_was_turned_off_meanwhile_starts_nothing(operator):
    schedule = scheduled(operator, criteria_with({"v1": "+"}))
    come_due(schedule)
    scheduled(operator, schedule.criteria, is_on="")
    work()
    assert not Run.objects.exists()
