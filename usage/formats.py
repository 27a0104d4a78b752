"""Money, tokens and time as people read them."""

from decimal import ROUND_HALF_UP, Decimal

from django.utils.translation import gettext as _

from usage.rows import Measure

SIGNIFICANT_DIGITS = 4
SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥"}
WITHOUT_CENTS = {"KRW", "JPY"}


def _rounded(amount: Decimal | int, most_places: int, least_places: int = 0) -> str:
    rounded = Decimal(amount).quantize(Decimal(1).scaleb(-most_places), ROUND_HALF_UP)
    whole, _point, fraction = f"{rounded:,f}".partition(".")
    fraction = fraction.rstrip("0").ljust(least_places, "0")
    return f"{whole}.{fraction}" if fraction else whole


def exact(amount: Decimal | int) -> str:
    return f"{Decimal(amount).normalize():f}"


def money(amount: Decimal | int, currency: str) -> str:
    """Below a hundred of the smallest coin it keeps four digits, so that it never shows as zero."""
    amount = Decimal(amount)
    places = coin = 0 if currency in WITHOUT_CENTS else 2
    if 0 < amount.scaleb(coin) < 100:
        places = SIGNIFICANT_DIGITS - 1 - amount.adjusted()
    number = _rounded(amount, places, coin)
    if currency == "KRW":
        return _("₩%(amount)s") % {"amount": number}
    return f"{SYMBOLS[currency]}{number}" if currency in SYMBOLS else f"{number} {currency}"


def duration(milliseconds: Decimal | int) -> str:
    if milliseconds < 1000:
        return _("%(number)s ms") % {"number": _rounded(milliseconds, int(milliseconds < 10))}
    seconds = Decimal(milliseconds) / 1000
    if seconds < 120:
        return _("%(number)s s") % {"number": _rounded(seconds, 2)}
    if seconds < 7200:
        return _("%(number)s min") % {"number": _rounded(seconds / 60, 1)}
    return _("%(number)s h") % {"number": _rounded(seconds / 3600, 1)}


def shown(measure: Measure, amount: Decimal | int, currency: str) -> str:
    if measure == Measure.COST:
        return money(amount, currency)
    return duration(amount) if measure == Measure.TIME else _rounded(amount, int(amount < 1000))
