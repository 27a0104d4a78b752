"""What the pages of runs share: money, times, outputs and result columns."""

import json
from typing import Any

from django import template
from django.utils.translation import gettext as _

from catalog.money import exact, money
from runs.models import Run

register = template.Library()
register.filter("run_money", money)
register.filter("plain_number", exact)

MAX_SHOWN_CHARACTERS = 20_000


@register.filter
def rough_time(seconds: float) -> str:
    if round(seconds) < 60:
        return _("%(seconds)s s") % {"seconds": max(1, round(seconds))}
    hours, minutes = divmod(round(seconds / 60), 60)
    if not hours:
        return _("%(minutes)s min") % {"minutes": minutes}
    return _("%(hours)s h %(minutes)s min") % {"hours": hours, "minutes": minutes}


@register.filter
def as_texts(value: Any) -> list[str]:
    """A cell or an output, which may be any JSON of any length. A list is shown item by item."""
    texts: list[str] = []
    room = MAX_SHOWN_CHARACTERS
    for item in value if isinstance(value, list) and value else [value]:
        text = item if isinstance(item, str) else json.dumps(item, ensure_ascii=False)
        if len(text) > room:
            notice = _("Cut short here. The export has the whole text.")
            return [*texts, f"{text[: max(room, 0)]}… ({notice})"]
        texts.append(text)
        room -= len(text) + 1
    return texts


@register.filter
def labelled_items(extras: dict[str, Any]) -> list[dict[str, Any]]:
    """The claims or sentences that a judge labelled one by one."""
    return extras.get("items", [])


@register.filter
def extra_columns(extras: dict[str, Any]) -> list[tuple[str, Any]]:
    return [(name, value) for name, value in extras.items() if name != "items"]


@register.filter
def rule_based_models(run: Run) -> list[str]:
    return list(run.models.filter(rule_based=True).values_list("name", flat=True))
