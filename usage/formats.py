"""Usage's three measures as people read them."""

from decimal import Decimal

from django.utils.translation import gettext as _

from catalog.money import money, rounded
from usage.rows import Measure


def duration(milliseconds: Decimal | int) -> str:
    if milliseconds < 1000:
        return _("%(number)s ms") % {"number": rounded(milliseconds, int(milliseconds < 10))}
    seconds = Decimal(milliseconds) / 1000
    if seconds < 120:
        return _("%(number)s s") % {"number": rounded(seconds, 2)}
    if seconds < 7200:
        return _("%(number)s min") % {"number": rounded(seconds / 60, 1)}
    return _("%(number)s h") % {"number": rounded(seconds / 3600, 1)}


def shown(measure: Measure, amount: Decimal | int, currency: str) -> str:
    if measure == Measure.COST:
        return money(amount, currency)
    return duration(amount) if measure == Measure.TIME else rounded(amount, int(amount < 1000))
