"""Show a number as Excel does under a format code such as 00000, #,##0.00 or 0%."""

import operator
import re
from datetime import datetime
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

from catalog.tabular.date_formats import DATE_PART, is_date_part, show_date

_TOKEN = re.compile(
    rf'"[^"]*"|[\\_*].|\[[^\]]*\]|General|G/표준|E[+-]|{DATE_PART}|.', re.IGNORECASE | re.DOTALL
)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_DIGITS = ("0", "#", "?")
_GENERAL = ("general", "g/표준", "@")
_WIDE = Context(prec=1000, rounding=ROUND_HALF_UP)

Tokens = tuple[str, ...]


def show_number(value: float, code: str, epoch: datetime) -> str:
    # Excel keeps 15 digits, which is what makes 0.1 + 0.2 show as 0.3.
    number = Decimal(f"{value:.15g}")
    if not number.is_finite():
        return "#NUM!"
    tokens, signed = _section_for(number, _sections(code))
    if any(map(is_date_part, tokens)):
        return show_date(value, tokens, epoch, _literal) or _general(number)
    text = _show_unsigned(abs(number), tokens).strip()
    is_negative = signed and number < 0 and re.search("[1-9]", text)
    return "-" + text if is_negative else text


@lru_cache(maxsize=1024)
def _sections(code: str) -> list[Tokens]:
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code or "General"):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    # A last section for text does not apply to numbers.
    if len(sections) > 1 and "@" in sections[-1]:
        sections.pop()
    return [tuple(section) for section in sections[:3]]


def _section_for(number: Decimal, sections: list[Tokens]) -> tuple[Tokens, bool]:
    """The section that applies, and whether a minus sign must be added to it."""
    conditions = [next(filter(None, map(_CONDITION.fullmatch, each)), None) for each in sections]
    if any(conditions):
        for section, condition in zip(sections, conditions, strict=True):
            if not condition or _COMPARISONS[condition[1]](number, Decimal(condition[2])):
                return section, "-" not in map(_literal, section[:2])
        return ("General",), True
    if number < 0 and len(sections) > 1:
        return sections[1], False
    return sections[2 if number == 0 and len(sections) > 2 else 0], True


def _show_unsigned(number: Decimal, tokens: Tokens) -> str:
    if any(token.lower() in _GENERAL for token in tokens):
        return "".join(_general(number) if t.lower() in _GENERAL else _literal(t) for t in tokens)
    number *= 100 ** tokens.count("%")
    if not any(token in _DIGITS for token in tokens):
        return "".join(map(_literal, tokens))
    for at, token in enumerate(tokens[1:], 1):
        if token.upper() in ("E+", "E-"):
            return _scientific(number, tokens[:at], token, tokens[at + 1 :])
        if token == "/" and "?" in tokens and tokens[at - 1] in _DIGITS:
            return _fraction(number, tokens[:at], tokens[at + 1 :])
    return _fixed(number, tokens)


def _general(number: Decimal) -> str:
    if not number:
        return "0"
    return f"{number:f}" if -10 < number.adjusted() < 21 else f"{number:E}"


def _fixed(number: Decimal, tokens: Tokens) -> str:
    slots = [at for at, token in enumerate(tokens) if token in _DIGITS] or [0]
    commas = [at for at, token in enumerate(tokens) if token == ","]
    # Commas between digits group thousands; each one after the last digit divides by 1,000.
    scaling = [at for at in commas if at > slots[-1] and set(tokens[slots[-1] + 1 : at]) <= {","}]
    grouping = [at for at in commas if slots[0] < at < slots[-1]]
    number /= 1000 ** len(scaling)
    tokens = tuple(token for at, token in enumerate(tokens) if at not in scaling + grouping)
    whole, decimals = _split_at_point(tokens)
    rounded = number.quantize(Decimal(1).scaleb(-_count_digits(decimals)), context=_WIDE)
    before, _point, after = f"{rounded:f}".partition(".")
    text = _fill_whole(before.lstrip("0"), whole, bool(grouping))
    return text + "." + _fill_decimals(after.rstrip("0"), decimals) if "." in tokens else text


def _fill_whole(digits: str, tokens: Tokens, grouped: bool) -> str:
    """Fill from the right. The leftmost place takes all the digits that remain."""
    left = list(digits.rjust(tokens.count("0"), "0"))
    places, written, parts = _count_digits(tokens), 0, []
    for token in reversed(tokens):
        if token not in _DIGITS:
            parts.append(_literal(token))
            continue
        places -= 1
        for _each in range(min(len(left), 1) if places else len(left)):
            parts.append(left.pop() + ("," if grouped and written and written % 3 == 0 else ""))
            written += 1
    return "".join(reversed(parts)) + "".join(left)


def _fill_decimals(digits: str, tokens: Tokens) -> str:
    left = iter(digits)
    return "".join(
        next(left, "0" if token == "0" else "") if token in _DIGITS else _literal(token)
        for token in tokens
    )


def _scientific(number: Decimal, mantissa: Tokens, mark: str, exponent: Tokens) -> str:
    whole, decimals = _split_at_point(mantissa)
    step = max(_count_digits(whole), 1)
    power = number.adjusted() // step * step if number else 0
    last_place = Decimal(1).scaleb(-_count_digits(decimals))
    if number.scaleb(-power).quantize(last_place, context=_WIDE) >= 10**step:
        power += step
    sign = "-" if power < 0 else mark[1].replace("-", "")
    digits = _fill_whole(str(abs(power)), exponent, grouped=False)
    return _fixed(number.scaleb(-power), mantissa) + mark[0] + sign + digits


def _fraction(number: Decimal, above: Tokens, below: Tokens) -> str:
    is_mixed = " " in "".join(map(_literal, above)).strip()
    if fixed := re.match(r"[1-9]\d*", "".join(below)):
        denominator = int(fixed[0])
    else:
        denominator = Fraction(number).limit_denominator(10 ** _count_digits(below) - 1).denominator
    numerator = int(_WIDE.to_integral_value(number * denominator))
    if not is_mixed:
        return f"{numerator}/{denominator}"
    whole, numerator = divmod(numerator, denominator)
    return f"{whole or ''} {numerator}/{denominator}" if numerator else str(whole)


def _split_at_point(tokens: Tokens) -> tuple[Tokens, Tokens]:
    point = tokens.index(".") if "." in tokens else len(tokens)
    return tokens[:point], tokens[point + 1 :]


def _count_digits(tokens: Tokens) -> int:
    return sum(token in _DIGITS for token in tokens)


def _literal(token: str) -> str:
    """What a token prints. Padding, colours and conditions print nothing."""
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if len(token) == 1:
        return token
    return {'"': token[1:-1], "\\": token[1:], "_": "", "*": "", "[": ""}.get(token[0], token)
