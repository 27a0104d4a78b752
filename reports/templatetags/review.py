"""Marks and sign-offs, for the report's templates."""

from fractions import Fraction
from typing import Any

from django import template
from django.template import Context
from django.urls import reverse
from django.utils.translation import gettext as _

from reports import figures
from reports.review import forms
from reports.review.filters import MARK_FILTERS
from reports.review.shown import ShownMark, ShownMarks
from runs.export import CaseRecord
from runs.models import RunMetric, RunTask

register = template.Library()


@register.simple_tag(takes_context=True)
def mark_of(context: Context, case: CaseRecord) -> ShownMark:
    return vars(context["request"]).setdefault("shown_marks", ShownMarks()).of(case)


@register.simple_tag
def metric_url(task: RunTask, metric: RunMetric) -> str:
    return reverse("reports:metric", args=[task.run_id, metric.pk])


@register.simple_tag
def mark_filters() -> dict[str, Any]:
    return MARK_FILTERS


@register.simple_tag
def longest_note() -> int:
    return forms.MAX_NOTE_CHARACTERS


@register.simple_tag
def longest_comment() -> int:
    return forms.MAX_COMMENT_CHARACTERS


@register.filter
def kappa(value: Fraction | None) -> str:
    return _("Undefined") if value is None else figures.rounded(value, 3, [0, 1]).replace("-", "−")
