"""Scores, money and times as pages show them."""

from decimal import Decimal

from django import template
from django.utils.translation import gettext as _

register = template.Library()


@register.filter
def score(value: float, pass_score: Decimal | None = None) -> str:
    """Three decimals, or as many more as keep it on its own side of the pass score."""
    for places in range(3, 18):
        text = f"{value:.{places}f}"
        if pass_score is None or (float(text) >= float(pass_score)) == (value >= float(pass_score)):
            return text
    return repr(value)


@register.filter
def amount(value: Decimal, currency: str) -> str:
    """A small amount keeps two significant digits, so that it never reads as nothing."""
    places = max(2, 1 - value.adjusted()) if value else 2
    return f"{value:,.{0 if value >= 1000 else places}f} {currency}"


@register.filter
def rough_time(seconds: float) -> str:
    if round(seconds) < 60:
        return _("%(seconds)s s") % {"seconds": max(1, round(seconds))}
    hours, minutes = divmod(round(seconds / 60), 60)
    if not hours:
        return _("%(minutes)s min") % {"minutes": minutes}
    return _("%(hours)s h %(minutes)s min") % {"hours": hours, "minutes": minutes}


@register.filter
def plain_number(value: Decimal) -> str:
    return f"{value.normalize():f}"
