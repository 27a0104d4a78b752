"""What the Version detail and the sentence about losses need."""

from typing import Any

from django import template
from django.template import Context

from reports.breakdowns.asking import counts_for
from reports.breakdowns.concentration import MIN_MARKED
from reports.breakdowns.detail import VersionDetail
from reports.breakdowns.losses import gathering_sentence
from reports.breakdowns.stored import Breakdowns
from reports.comparison import Comparison
from reports.scope import Scope
from reports.standing import Group

register = template.Library()


def _breakdowns(context: Context, group: Group) -> Breakdowns:
    """One for each group on a page, however many pairs it shows."""
    frame = context["frame"]
    by_group = vars(frame).setdefault("breakdowns", {})
    return by_group.setdefault(group, Breakdowns(Scope(frame, group)))


@register.simple_tag(takes_context=True)
def version_detail(context: Context, group: Group, comparison: Comparison | None) -> VersionDetail:
    """Of the version that the URL names, or else of B."""
    query = context["request"].GET
    own = context["frame"].groups[group]
    named = [each for each in own if str(each.version.pk) == query.get("detail")]
    compared = [comparison.b, comparison.a] if comparison else []
    standing = next(each for each in (*named, *compared, *own) if each in own)
    return VersionDetail(_breakdowns(context, group), standing, query.get("by", ""))


@register.simple_tag(takes_context=True)
def losses_of(context: Context, comparison: Comparison) -> dict[str, Any]:
    if not comparison.frame.has_cases or comparison.cells.only_a < MIN_MARKED:
        return {}
    found, job = counts_for(_breakdowns(context, comparison.group), comparison)
    return {"sentences": [gathering_sentence(comparison, each) for each in found or []], "job": job}
