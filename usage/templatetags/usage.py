"""Usage figures for the report's templates."""

from decimal import Decimal
from typing import Any

from django import template
from django.template import Context
from django.utils.html import format_html
from django.utils.translation import gettext as _

from catalog.models.pricing import may_change_prices
from catalog.money import exact
from runs.models import Run, RunVersion
from usage import formats
from usage.charts import Charts
from usage.figures import Figure, Gap, VersionUsage
from usage.rows import Measure
from usage.totals import RunUsage, run_usage

register = template.Library()
register.filter("may_change_prices", may_change_prices)


@register.simple_tag(takes_context=True)
def usage_of(context: Context, run: Run) -> RunUsage:
    """Read once for each page."""
    known = vars(context["request"]).setdefault("usage_by_run", {})
    if run.pk not in known:
        known[run.pk] = run_usage(run)
    return known[run.pk]


@register.simple_tag(takes_context=True)
def version_usage(context: Context, version: RunVersion) -> VersionUsage | None:
    run = context["run"] if version.run_id == context["run"].pk else version.run
    return usage_of(context, run).of(version.pk)


@register.simple_tag(takes_context=True)
def usage_charts(context: Context, usage: RunUsage) -> Charts:
    query = context["request"].GET
    measure = Measure(query["by"]) if query.get("by") in Measure.values else Measure.COST
    return Charts(usage, measure, query.get("version", ""))


@register.filter
def amount(figure: Figure) -> str:
    """As plain text."""
    if figure.amount is None:
        return str(figure.gap.label) if figure.gap else "–"
    text = formats.shown(figure.measure, figure.amount, figure.currency)
    return _("at least %(amount)s") % {"amount": text} if figure.is_partial else text


@register.filter(name="figure")
def figure_html(figure: Figure) -> str:
    if figure.gap:
        tone = "" if figure.gap == Gap.NO_RECORD else " warning"
        return format_html('<span class="badge{}">{}</span>', tone, figure.gap.label)
    if figure.amount is None or figure.measure != Measure.COST:
        return amount(figure)
    digits = exact(figure.amount)
    return format_html(
        '<data value="{0}" title="{0} {1}">{2}</data>', digits, figure.currency, amount(figure)
    )


@register.simple_tag
def usage_change(a: Figure, b: Figure) -> dict[str, Any]:
    """From A to B. Amounts in two currencies have no difference."""
    change: dict[str, Any] = {"a": a, "b": b}
    if a.amount is None or b.amount is None:
        return change
    if a.measure == Measure.COST and a.currency != b.currency:
        return change | {"text": _("different currencies")}
    if not (difference := Decimal(b.amount) - a.amount):
        return change | {"text": _("no change")}
    sign = "+" if difference > 0 else "−"
    text = sign + formats.shown(a.measure, abs(difference), a.currency)
    if a.amount:
        text += f" ({sign}{100 * abs(difference) / Decimal(a.amount):,.1f}%)"
    return change | {"text": text}
