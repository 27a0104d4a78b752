"""Amounts as people read them."""

from decimal import ROUND_HALF_UP, Decimal

from django.utils.translation import gettext as _

SIGNIFICANT_DIGITS = 4
SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥"}
WITHOUT_CENTS = {"KRW", "JPY"}


def rounded(amount: Decimal | int, most_places: int, least_places: int = 0) -> str:
    nearest = Decimal(amount).quantize(Decimal(1).scaleb(-most_places), ROUND_HALF_UP)
    whole, _point, fraction = f"{nearest:,f}".partition(".")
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
    number = rounded(amount, places, coin)
    if currency == "KRW":
        return _("₩%(amount)s") % {"amount": number}
    return f"{SYMBOLS[currency]}{number}" if currency in SYMBOLS else f"{number} {currency}"
