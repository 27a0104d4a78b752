"""The sentences that say where B's losses gather."""

from fractions import Fraction
from typing import Any
from urllib.parse import urlencode

from django.utils.html import format_html
from django.utils.translation import gettext as _

from reports import figures
from reports.comparison import Comparison
from reports.models import Cluster


def _wording(gathering: dict[str, Any]) -> str:
    if "cluster" in gathering:
        return _(
            "The losses of %(version)s gather in the query cluster %(where)s: it holds "
            "%(lost)s, but only %(share)s of all rows."
        )
    if gathering["all_sets"]:
        return _(
            "The losses of %(version)s gather in %(where)s: it holds %(lost)s, "
            "but only %(share)s of all rows."
        )
    return _(
        "The losses of %(version)s gather in %(where)s: in the benchmark sets with that key, "
        "it holds %(lost)s, but only %(share)s of all rows."
    )


def gathering_sentence(comparison: Comparison, gathering: dict[str, Any]) -> str:
    """As HTML."""
    if "cluster" in gathering:
        filters = {"cluster": gathering["cluster"]}
        where = f"“{Cluster.objects.get(pk=gathering['cluster'])}”"
    else:
        filters = {"key": gathering["key"], "value": gathering["value"]}
        where = f"{gathering['key']} = {gathering['value']}"
    url = f"{comparison.cases_url('only_a')}&{urlencode(filters)}"
    counts = {name: f"{gathering[name]:,}" for name in ("marked", "all_marked")}
    lost = _("%(marked)s of %(all_marked)s lost rows") % counts
    parts = {
        "version": comparison.names["b"],
        "where": format_html("<b>{}</b>", where),
        "lost": format_html('<a href="{}">{}</a>', url, lost),
        "share": figures.percent(Fraction(gathering["rows"], gathering["all_rows"])),
    }
    return format_html(_wording(gathering) % {name: f"{{{name}}}" for name in parts}, **parts)
