"""Numbers as pages show them: short, but never rounded onto the wrong side of a limit."""

from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from itertools import count

from reports.compare import SIGNIFICANCE

UNKNOWN = "–"


def _side(value: Fraction, mark: Fraction) -> int:
    return (value > mark) - (value < mark)


def rounded(value: Fraction, places: int, marks: Iterable[Decimal | int | None]) -> str:
    """With as many more places as it takes to stay below, on or above each of `marks`."""
    sides = {Fraction(mark): _side(value, Fraction(mark)) for mark in marks if mark is not None}
    for digits in count(places):
        units = int(abs(value) * 10**digits + Fraction(1, 2)) * _side(value, Fraction(0))
        if all(_side(Fraction(units, 10**digits), mark) == side for mark, side in sides.items()):
            break
    return f"{Decimal(f'{units}e-{digits}'):f}"


def percent(share: Fraction | float | None, limit: Decimal | None = None) -> str:
    """Only none is 0% and only all is 100%."""
    return UNKNOWN if share is None else f"{rounded(Fraction(share) * 100, 1, [0, 100, limit])}%"


def score(value: float | None, limit: Decimal | None = None) -> str:
    # By way of its text, so that the float 0.3 is on the limit 0.3 and not just below it.
    return UNKNOWN if value is None else rounded(Fraction(repr(value)), 2, [limit])


def signed(difference: Decimal) -> str:
    text = rounded(Fraction(difference), 2, [0])
    return f"+{text}" if difference > 0 else text.replace("-", "−")


def interval(bounds: tuple[float, float], limit: Decimal | None = None) -> str:
    return f"{percent(bounds[0], limit).removesuffix('%')}–{percent(bounds[1], limit)}"


def limit(value: Decimal | None) -> str:
    return UNKNOWN if value is None else f"{value.normalize():f}"


def p_value(p: float) -> str:
    if p < 1e-300:
        return "p < 1e-300"
    if p < 0.001:
        return f"p = {Decimal(p):.2e}"
    places = 2 if p >= 0.1 else 3 if p >= 0.01 else 4
    return f"p = {rounded(Fraction(repr(p)), places, [Decimal(repr(SIGNIFICANCE))])}"
