"""What report templates share: badges, version colours, figures and links to cases."""

from typing import Any

from django import template
from django.core.paginator import Page
from django.template import Context
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from reports import chance, confusion, figures, sentences
from reports.comparison import Comparison
from reports.frame import Frame
from reports.models import MetricResult, Revision
from reports.standing import GroupStanding
from runs.models import Run, RunVersion

register = template.Library()
register.filter("percent", figures.percent)
register.filter("score", figures.score)
register.filter("signed", figures.signed)
register.filter("interval", figures.interval)
register.filter("limit", figures.limit)
register.filter("p_value", figures.p_value)
register.filter("version_sentence", sentences.version_sentence)
register.filter("group_reason", sentences.group_reason)
register.filter("confusion_labels", confusion.labels_of)
register.filter("confusion_lines", confusion.lines_of)
register.filter("chance_sentence", chance.chance_sentence)

VERSION_COLOURS = 10
VERDICT_LABELS = {
    "pass": _("Pass"),
    "fail": _("Fail"),
    "inconclusive": _("Inconclusive"),
    "not_judged": _("Not judged"),
}


@register.simple_tag
def verdict_badge(verdict: str, size: str = "") -> str:
    return format_html(
        '<span class="badge {} {}">{}</span>', verdict, size, VERDICT_LABELS[verdict]
    )


@register.simple_tag(takes_context=True)
def version_colour(context: Context, version: RunVersion) -> str:
    """Both a class that sets `--version` and, after two hyphens, the colour's own variable."""
    run = context["run"]
    if version.run_id != run.pk:
        return "version-other"
    if not hasattr(run, "version_ids"):
        run.version_ids = list(run.versions.values_list("pk", flat=True))
    return colour_at(run.version_ids.index(version.pk))


@register.filter
def colour_at(place: int) -> str:
    return f"version-{place % VERSION_COLOURS + 1}"


@register.simple_tag(takes_context=True)
def version_chip(context: Context, version: RunVersion) -> str:
    colour = version_colour(context, version)
    name = f"{version.name} ({version.run.name})" if colour == "version-other" else version.name
    return format_html('<span class="version {}">{}</span>', colour, name)


@register.simple_tag(takes_context=True)
def report_url(context: Context, name: str, *arguments: str, **parameters: Any) -> str:
    return context["frame"].url(name, *arguments, **parameters)


@register.simple_tag(takes_context=True)
def cases_href(context: Context, **parameters: Any) -> str:
    """A whole `href` attribute. It is absent on an older revision, which leaves plain text."""
    return href(context["frame"].cases_url(**parameters))


@register.filter
def href(url: str) -> str:
    return url and format_html('href="{}"', url)


@register.filter
def nearby_pages(page: Page[Any]) -> list[Any]:
    return list(page.paginator.get_elided_page_range(page.number, on_each_side=1, on_ends=1))


@register.filter
def caveats(revision: Revision, run: Run) -> list[str]:
    return sentences.caveats(run, revision.is_partial)


@register.simple_tag
def bar_style(result: MetricResult, ranking: list[tuple[int, MetricResult]] | None = None) -> str:
    """Places on a scale that holds every rival's limit and interval."""
    limit = float(result.metric.max_failure_rate) / 100
    rivals = [each for _rank, each in ranking] if ranking else [result]
    marks = [float(each.metric.max_failure_rate) / 100 for each in rivals]
    marks += [each.counts.interval[1] for each in rivals if each.counts.interval]
    scale = min(1.0, max(marks) * 1.15)
    low, high = result.counts.interval or (0, 0)
    places = {"rate": result.incorrect / result.scored, "limit": limit, "low": low, "high": high}
    return "; ".join(f"--{name}: {share / scale:.2%}" for name, share in places.items())


@register.filter
def side_name(result: MetricResult, comparison: Comparison) -> str:
    return comparison.name_of(result.version)


@register.filter
def tab_url(frame: Frame, standing: GroupStanding) -> str:
    """The group's tab, with this version in detail, and as B unless it is the baseline."""
    b = None if standing is frame.groups[standing.group][0] else standing.version
    return frame.url("group", group=standing.group, b=b, detail=standing.version)
