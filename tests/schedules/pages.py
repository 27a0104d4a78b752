from datetime import timedelta
from itertools import count

from django.utils import timezone

from runs import schedules
from runs.models import RunSchedule
from tests import factories
from tests.reports.scenes import add_task

_hours = count(1)


def page_url(criteria):
    return f"/admin/runs/runschedule/{criteria.pk}/"


def criteria_with(patterns):
    criteria = factories.criteria()
    add_task(criteria, patterns)
    return criteria


def save(client, criteria, **fields):
    versions = list(criteria.application.versions.values_list("pk", flat=True))
    usual = {"is_on": "on", "frequency": "daily", "weekday": 0, "time": "06:00"}
    return client.post(page_url(criteria), usual | {"versions": versions} | fields)


def scheduled(client, criteria, **fields):
    assert save(client, criteria, **fields).status_code == 302
    return RunSchedule.objects.get(criteria=criteria)


def come_due(schedule):
    """What django-q2 calls, at a new time each time."""
    due = (timezone.now() - timedelta(hours=next(_hours))).isoformat()
    schedules.come_due(schedule.pk, due)
    return due
