"""Show a day count as Excel does under a format code such as yyyy-mm-dd or h:mm AM/PM."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

DATE_PART = r"AM/PM|A/P|y+|m+|d+|a{3,4}|h+|s+(?:\.0{1,3})?|\[(?:h+|m+|s+)\]"
_DATE_PART = re.compile(DATE_PART, re.IGNORECASE)
_KOREAN = re.compile(r"\[\$-(0*412|ko-KR)", re.IGNORECASE)
# These stand for the long date and the time in the settings of the computer that shows them.
_SYSTEM_FORMATS = {
    ("[$-F800]", "[$-X-SYSDATE]"): ("yyyy", "-", "mm", "-", "dd"),
    ("[$-F400]", "[$-X-SYSTIME]"): ("h", ":", "mm", ":", "ss"),
}
_SECONDS = {"h": 3600, "m": 60, "s": 1}
_DAY = 86_400


def is_date_part(token: str) -> bool:
    return _DATE_PART.fullmatch(token) is not None


def show_date(
    days: float, tokens: Sequence[str], epoch: datetime, literal: Callable[[str], str]
) -> str | None:
    """None for a number that is no date, where Excel shows only ####."""
    if not 0 <= days < (datetime.max - epoch).days:
        return None
    for marks, standard in _SYSTEM_FORMATS.items():
        if tokens[0].upper() in marks:
            tokens = standard
    parts = [token.lower() for token in tokens if is_date_part(token)]
    seconds = round(days * _DAY, max(len(part.partition(".")[2]) for part in parts))
    # Excel counts a 29 February 1900 that never was.
    leap_day = _DAY if epoch.year < 1904 and days < 60 else 0
    moment = epoch + timedelta(seconds=seconds + leap_day)
    korean = any(map(_KOREAN.match, tokens))
    shown = (_show_part(parts, at, moment, seconds, korean) for at in range(len(parts)))
    return "".join(next(shown) if is_date_part(each) else literal(each) for each in tokens).strip()


def _show_part(parts: list[str], at: int, moment: datetime, seconds: float, korean: bool) -> str:
    part = parts[at]
    letter, width = part[0], len(part)
    if letter == "[":
        return f"{int(seconds // _SECONDS[part[1]]):0{width - 2}}"
    if "/" in part:
        halves = ("오전", "오후") if korean else part.upper().split("/")
        return halves[moment.hour >= 12]
    if letter == "y":
        return f"{moment.year}" if width > 2 else f"{moment:%y}"
    if letter == "s":
        whole, point, decimals = part.partition(".")
        fraction = f"{moment.microsecond:06}"[: len(decimals)]
        return f"{moment.second:0{min(len(whole), 2)}}{point}{fraction}"
    if letter == "h":
        hour = (moment.hour % 12 or 12) if any("/" in each for each in parts) else moment.hour
        return f"{hour:0{min(width, 2)}}"
    if width > 2:
        return _show_name(letter, width, moment, korean)
    if letter == "d":
        return f"{moment.day:0{width}}"
    return f"{moment.minute if _is_minute(parts, at) else moment.month:0{width}}"


def _show_name(letter: str, width: int, moment: datetime, korean: bool) -> str:
    if letter == "m":
        return {3: f"{moment:%b}", 5: f"{moment:%b}"[0]}.get(width, f"{moment:%B}")
    if letter == "a" or korean:
        return "월화수목금토일"[moment.weekday()] + ("요일" if width > 3 else "")
    return f"{moment:%a}" if width == 3 else f"{moment:%A}"


def _is_minute(parts: list[str], at: int) -> bool:
    """`m` is the month, except after hours or before seconds."""
    after_hours = at > 0 and parts[at - 1].lstrip("[")[0] == "h"
    return after_hours or (at + 1 < len(parts) and parts[at + 1][0] == "s")
