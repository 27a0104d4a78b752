"""What B loses and gains against A, and whether that could be chance, in sentences."""

from collections.abc import Iterator
from html import unescape

from django.contrib.humanize.templatetags.humanize import intcomma
from django.utils.html import conditional_escape, escape, format_html, format_html_join, strip_tags
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from reports import figures
from reports.comparison import Comparison, MetricComparison

MAX_NAMED_METRICS = 2


def _filled(sentence: str, **values: str) -> SafeString:
    """The values are escaped, unless they are links made here."""
    return mark_safe(escape(sentence) % {k: conditional_escape(v) for k, v in values.items()})


def _linked(text: str, url: str) -> str:
    return format_html('<a href="{}">{}</a>', url, text) if url else text


def _p(metric: MetricComparison) -> str:
    return format_html('<span class="whole">{}</span>', figures.p_value(metric.p_value))


def chance_sentence(comparison: Comparison, metric: MetricComparison | None = None) -> SafeString:
    """About one metric, or about all of them. Cases of one row are not pooled into one test."""
    tested = [each for each in ([metric] if metric else comparison.metrics) if each.cells.paired]
    cells = metric.cells if metric else comparison.cells
    if not tested:
        return _filled(_("No case was scored for both versions, so they cannot be compared."))
    if not cells.conflicting:
        return _filled(_("%(b)s loses no case and gains none."), b=comparison.names["b"])
    own = comparison.own(metric) if metric else None
    lost_url, gained_url = (comparison.cases_url(cell, own) for cell in ("only_a", "only_b"))
    change = _filled(
        ngettext(
            "%(b)s loses %(lost)s case and gains %(gained)s",
            "%(b)s loses %(lost)s cases and gains %(gained)s",
            cells.only_a,
        ),
        b=comparison.names["b"],
        lost=_linked(intcomma(cells.only_a), lost_url if cells.only_a else ""),
        gained=_linked(intcomma(cells.only_b), gained_url if cells.only_b else ""),
    )
    tested.sort(key=lambda each: each.p_value)
    p, beyond = _p(tested[0]), [each for each in tested if each.is_beyond_chance]
    if len(tested) == 1 and beyond:
        return _filled(_("%(change)s: this is unlikely to be chance (%(p)s)."), change=change, p=p)
    if len(tested) == 1:
        return _filled(_("%(change)s: this could be chance (%(p)s)."), change=change, p=p)
    if not beyond:
        sentence = _("%(change)s: on every metric this could be chance (lowest %(p)s).")
        return _filled(sentence, change=change, p=p)
    return mark_safe(" ".join([f"{change}.", *_beyond_chance(comparison, beyond)]))


def plain_chance_sentence(comparison: Comparison) -> str:
    return unescape(strip_tags(chance_sentence(comparison)))


def _beyond_chance(comparison: Comparison, beyond: list[MetricComparison]) -> Iterator[str]:
    if worse := [each for each in beyond if each.cells.only_a > each.cells.only_b]:
        sentence = _("It is worse, beyond chance, on %(metrics)s.")
        yield _filled(sentence, metrics=_named(comparison, worse, "only_a"))
    if better := [each for each in beyond if each.cells.only_b > each.cells.only_a]:
        sentence = _("It is better, beyond chance, on %(metrics)s.")
        yield _filled(sentence, metrics=_named(comparison, better, "only_b"))


def _named(comparison: Comparison, metrics: list[MetricComparison], cell: str) -> SafeString:
    if len(metrics) > MAX_NAMED_METRICS:
        count = _("%(count)s of the metrics") % {"count": len(metrics)}
        linked = _linked(count, comparison.url + "#metrics")
        return _filled(_("%(metrics)s (highest %(p)s)"), metrics=linked, p=_p(metrics[-1]))
    owns = [comparison.own(each) for each in metrics]
    names = [_linked(comparison.label_of(own), comparison.cases_url(cell, own)) for own in owns]
    return format_html_join(", ", "{} ({})", zip(names, map(_p, metrics), strict=True))
