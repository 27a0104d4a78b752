"""A number's link must lead to what the number counts."""

import re
from html import unescape

import pytest

from catalog.models import Metric
from tests import factories
from tests.reports.scenes import add_task, finish, finished_run, paired, text_of, version_ids

pytestmark = pytest.mark.django_db(transaction=True)


def links(page, pattern):
    """(address, text) of each link whose whole text fits."""
    found = re.findall(rf'<a [^>]*href="([^"]+)"[^>]*>({pattern})</a>', page.content.decode())
    return [(unescape(address), text) for address, text, *_groups in found]


def test_every_count_leads_to_that_many_cases_or_rows(reviewer):
    criteria = factories.criteria()
    rows = [row | {"channel": "ab"[n % 2]} for n, row in enumerate(factories.questions(16))]
    patterns = {"v1": "++++++++++++-!++", "v2": "-----------!+++-"}
    add_task(criteria, patterns, "exact_match", "accuracy", rows=rows)
    run = finish(criteria)
    pages = [reviewer.get(f"/reports/{run.pk}/{path}") for path in ("", "area/general/", "run/")]
    counts = {link for page in pages for link in links(page, r"\d+") if "/cases/" in link[0]}
    assert any("key=channel" in address for address, _count in counts)
    assert any("cluster=" in address for address, _count in counts)
    for address, count in counts:
        listing = reviewer.get(address)
        selection = listing.context["selection"]
        assert (selection.row_count or len(selection)) == int(count), address
        assert re.search(rf"\b{count} (case|row)", text_of(listing))


def test_a_versions_card_opens_that_versions_detail(reviewer):
    run = finished_run({"v1": "+-", "v2": "--", "v3": "++"})
    tabs = links(reviewer.get(f"/reports/{run.pk}/"), "General Performance")[1:]
    opened = [reviewer.get(address).context["detail"].standing.version.name for address, _ in tabs]
    assert opened == ["v1", "v2", "v3"]


def test_the_summary_says_how_many_errored_cases_its_comparison_leaves_out(reviewer):
    run = finished_run(paired(both_correct=1, errored=9))
    [(address, _text)] = links(reviewer.get(f"/reports/{run.pk}/"), "9 errored cases are left out.")
    assert len(reviewer.get(address).context["selection"]) == 9


def test_bars_from_runs_with_different_limits_share_a_scale_and_name_each_limit(reviewer):
    criteria = factories.criteria()
    add_task(criteria, {"v1": "-" + "+" * 19})
    earlier = finish(criteria)
    Metric.objects.update(max_failure_rate=80)
    run = finish(criteria)
    page = reviewer.get(f"/reports/{run.pk}/area/general/?b={version_ids(earlier)[0]}")
    first, second = re.findall(r"--rate: ([\d.]+)%", page.content.decode())
    assert first == second
    assert sorted(re.findall(r"limit (\d+)%", text_of(page))) == ["10", "80"]
