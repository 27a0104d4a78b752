from datetime import UTC, datetime, time, timedelta

import pytest
from django.utils import timezone
from django_q.models import Schedule as Timer
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st

from runs.models import RunSchedule
from tests import factories
from tests.reports.scenes import text_of
from tests.schedules.pages import criteria_with, page_url, save, scheduled


def test_it_is_set_from_the_criteria_page_on_the_sites_clock(operator, settings):
    settings.TIME_ZONE = "Asia/Seoul"
    criteria = criteria_with({"v1": "+"})
    tree = f"/admin/catalog/criteria/{criteria.pk}/change/"
    assert page_url(criteria) in operator.get(tree).text
    scheduled(operator, criteria, frequency="weekly", weekday=2, time="07:30")
    assert f"{timezone.localtime(Timer.objects.get().next_run):%a %H:%M}" == "Wed 07:30"
    assert "(Wed) 07:30 KST" in text_of(operator.get(tree))
    scheduled(operator, criteria, is_on="", versions=[])
    assert not Timer.objects.exists()


def test_deleting_the_criteria_takes_its_timer(operator):
    criteria = criteria_with({"v1": "+"})
    criteria.application.criteria.create(name="Other")
    scheduled(operator, criteria)
    operator.post(f"/admin/catalog/criteria/{criteria.pk}/delete/", {"post": "yes"})
    assert not (RunSchedule.objects.exists() or Timer.objects.exists())


def test_what_could_not_run_is_refused_with_the_reason(operator):
    criteria = criteria_with({"v1": "+"})
    factories.http_version(criteria, "http://127.0.0.1:1/", "unpriced")
    assert "Choose at least one version." in text_of(save(operator, criteria, versions=[]))
    assert "needs every price" in text_of(save(operator, criteria, spending_cap="3"))
    assert "must start with http" in text_of(save(operator, criteria, webhook="hooks"))
    assert not RunSchedule.objects.exists()


def test_only_operators_change_it(reviewer, pricing_administrator):
    criteria = criteria_with({"v1": "+"})
    assert reviewer.get(page_url(criteria)).status_code == 403
    assert pricing_administrator.get(page_url(criteria)).status_code == 200
    for client in (reviewer, pricing_administrator):
        assert save(client, criteria).status_code == 403
        assert client.post(f"{page_url(criteria)}test/").status_code == 403


@pytest.mark.parametrize(
    ("at", "after", "expected"),
    [
        ("02:30", "2027-03-13T12:00Z", ["03-14 03:30", "03-15 02:30"]),
        ("01:30", "2027-11-06T12:00Z", ["11-07 01:30", "11-08 01:30"]),
    ],
)
def test_a_change_of_the_clocks_neither_doubles_nor_shifts_it(settings, at, after, expected):
    settings.TIME_ZONE = "America/New_York"
    schedule = RunSchedule(time=time.fromisoformat(at))
    first = schedule.next_time(datetime.fromisoformat(after))
    times = map(timezone.localtime, (first, schedule.next_time(first)))
    assert [f"{each:%m-%d %H:%M}" for each in times] == expected


@examples(derandomize=True)
@given(
    st.sampled_from([("hourly", 1), ("daily", 24), ("weekly", 168)]),
    st.integers(0, 6),
    st.times().map(lambda at: time(at.hour, at.minute)),
    st.datetimes(datetime(2026, 1, 1), datetime(2030, 1, 1), timezones=st.just(UTC)),
)
def test_the_next_time_is_within_one_period(period, weekday, at, now):
    schedule = RunSchedule(frequency=period[0], weekday=weekday, time=at)
    first, length = schedule.next_time(now), timedelta(hours=period[1])
    assert now < first <= now + length
    assert (first.minute, schedule.next_time(first)) == (at.minute, first + length)
