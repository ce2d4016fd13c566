"""Dates, counts and numbers as people and spreadsheets spell them.

Each parser raises `ValueError` with a clause that names the value, for the caller to put after a file and line.
"""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Literal

from dateutil import parser, tz

DateOrder = Literal["dmy", "mdy"]
DecimalMark = Literal[".", ","]

MAX_COUNT = 10**12
_MAX_CHARS = 80
_BLANKS = frozenset({"", "-", "–", "—", "?", "na", "n/a", "#n/a", "<na>", "nan", "nat", "none", "null", "\\n"})
# What a spreadsheet shows where a formula has failed.
_BLANKS |= {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d{1,2})([./-])(\d{1,2})\2(\d{4}|\d\d)(?!\d)")
_ZONE_HOURS = {"UT": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "EST": -5, "EDT": -4}
_ZONE_HOURS |= {"CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONE_HOURS |= {"WET": 0, "WEST": 1, "MET": 1, "MEST": 2, "MEZ": 1, "MESZ": 2, "MSK": 3, "SAST": 2, "BRT": -3}
_ZONE_HOURS |= {"HKT": 8, "SGT": 8, "JST": 9, "KST": 9, "AWST": 8, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13}
_ZONE_HOURS |= {"AKST": -9, "AKDT": -8, "HST": -10}
_ZONE_PLACES = {"ET": "America/New_York", "CT": "America/Chicago", "PT": "America/Los_Angeles"}

_SPACING = re.compile(r"[\s'’_]")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*")
_INDIAN_GROUPED = re.compile(r"[1-9]\d?(?:,\d\d)+,\d{3}")
_DECIMAL = re.compile(r"(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,2})?")
_PLAIN_DECIMAL = re.compile(r"[0-9]{1,20}(?:\.[0-9]{1,20})?")
_CURRENCY = re.compile(r"[$€£¥]|USD|EUR|GBP")
_SCALES = {"k": 10**3, "m": 10**6, "b": 10**9}


class Ambiguous(ValueError):
    """A value with two readings. The rest of its column has the same trouble, so a reader stops and asks."""


class _Months(parser.parserinfo):
    MONTHS = [  # noqa: RUF012
        tuple(names.split())
        for names in (
            "jan january janv janvier januari",
            "feb february févr fév février fevrier februari",
            "mar march mars mrt maart",
            "apr april avr avril",
            "may mai mei",
            "jun june juin juni",
            "jul july juil juillet juli",
            "aug august août aout augustus",
            "sep sept september septembre",
            "oct october octobre okt oktober",
            "nov november novembre",
            "dec december déc décembre decembre",
        )
    ]
    JUMP = [*parser.parserinfo.JUMP, "à", "om", "·"]  # noqa: RUF012


_WRITTEN_DATES = parser.parser(_Months())


def is_blank(value: object) -> bool:
    """Whether a value is one of the ways to say that there is none: null, NaN, an empty cell, `N/A` and so on."""
    if isinstance(value, str):
        return value.strip().lower() in _BLANKS
    return value is None or value != value


def quoted(value: object) -> str:
    """A value as a message shows it, cut short."""
    if not isinstance(value, str | float | bool) and not (isinstance(value, int) and abs(value) < 10**40):
        return f"a value of type {type(value).__name__}"
    return repr(value[:40] + "…" if isinstance(value, str) and len(value) > 40 else value)


def parse_time(value: object, order: DateOrder | None = None) -> datetime:
    """A moment, in UTC. A time with no zone is taken as UTC, and a date with no time as its midnight."""
    try:
        return parse_local_time(value, order).astimezone(UTC)
    except OverflowError:
        raise ValueError(f"{quoted(value)} is not a date") from None


def parse_local_time(value: object, order: DateOrder | None = None) -> datetime:
    """A moment in the zone that it was written in, so that its `date()` is the day that was meant."""
    try:
        moment = _moment(value, order)
        if moment.utcoffset() is None:
            return moment.replace(tzinfo=UTC)
    except Ambiguous:
        raise
    except (ValueError, ArithmeticError):
        in_order = f" in {order} order" if order else ""
        raise ValueError(f"{quoted(value)} is not a date{in_order}; write it as 2026-03-02T14:31:07Z") from None
    return moment


def parse_count(value: object) -> int | None:
    """A whole number that is not negative, such as `1,234`, `1.234`, `1 234`, `1234.0` or `1.2K`. None for a blank."""
    if type(value) is int and 0 <= value <= MAX_COUNT:
        return value
    if is_blank(value):
        return None
    try:
        count = _count(value) if isinstance(value, str) else value
    except ValueError:
        count = None
    if isinstance(count, bool) or not isinstance(count, int | float) or not 0 <= count <= MAX_COUNT or count % 1:
        raise ValueError(f"{quoted(value)} is not a count")
    return int(count)


def parse_number(text: str, mark: DecimalMark | None = None) -> float:
    """A number such as `-0.5`, `−0,5`, `$1,234.50` or `1 234,5`. `mark` settles `1,234`: see `decimal_mark`."""
    if mark == "." and _PLAIN_DECIMAL.fullmatch(text):
        return float(text)
    digits = _CURRENCY.sub("", _SPACING.sub("", text[: _MAX_CHARS + 1])).replace("−", "-").replace("–", "-")
    negative = digits.startswith("-") or (digits.startswith("(") and digits.endswith(")"))
    digits = digits[1:-1] if digits.startswith("(") and negative else digits[digits.startswith(("+", "-")) :]
    mark = _evident_mark(digits) or mark
    if mark is None and _GROUPED.fullmatch(digits) and "," in digits:
        as_decimal, as_whole = digits.replace(",", "."), digits.replace(",", "")
        raise Ambiguous(f"{quoted(text)} may be {as_decimal} or {as_whole}; write it as one of those")
    whole, point, fraction = digits.partition(mark or ".")
    if _GROUPED.fullmatch(whole) or _INDIAN_GROUPED.fullmatch(whole):
        whole = re.sub("[.,]", "", whole)
    elif point and ("." in whole or "," in whole):
        whole = "?"
    digits = f"{whole}.{fraction}" if point else whole
    if len(text) > _MAX_CHARS or not _DECIMAL.fullmatch(digits):
        raise ValueError(f"{quoted(text)} is not a number")
    return -float(digits) if negative else float(digits)


def decimal_mark(column: Iterable[str]) -> DecimalMark | None:
    """The decimal mark that the first telling value of a column shows."""
    marks = (_evident_mark(re.sub(r"[^\d.,]", "", text[:_MAX_CHARS])) for text in column)
    return next(filter(None, marks), None)


def evident_date_order(column: Iterable[str]) -> DateOrder | None:
    """The order that the first telling date of a column shows."""
    for text in column:
        if (match := _DAY_AND_MONTH.search(text[:_MAX_CHARS])) and max(int(match[1]), int(match[3])) > 12:
            return "dmy" if int(match[1]) > 12 else "mdy"
    return None


def _evident_mark(digits: str) -> DecimalMark | None:
    last = max(digits.rfind("."), digits.rfind(","))
    if last < 0:
        return None
    if _GROUPED.fullmatch(digits) or _INDIAN_GROUPED.fullmatch(digits):
        return None if digits.count(digits[last]) == 1 else "." if digits[last] == "," else ","
    return "." if digits[last] == "." else ","


def _count(text: str) -> float:
    digits = _SPACING.sub("", text)
    if scale := _SCALES.get(digits[-1:].lower()):
        return round(parse_number(digits[:-1]) * scale)
    # A count has no decimals, so three digits after a mark are thousands.
    return parse_number(re.sub("[.,]", "", digits) if _GROUPED.fullmatch(digits) else digits)


def _moment(value: object, order: DateOrder | None) -> datetime:
    if isinstance(value, datetime):
        return value
    if isinstance(value, int | float) and not isinstance(value, bool):
        value = str(value)
    if not isinstance(value, str) or len(text := value.strip()) > _MAX_CHARS:
        raise ValueError
    # Windows PowerShell writes a moment in JSON as /Date(milliseconds)/.
    if text.startswith("/Date("):
        text = text[len("/Date(") :][:13].rstrip(")/+-")
    if re.fullmatch(r"\d+(?:[.,]\d+)?", text):
        return _numeric_moment(text)
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return _written_moment(text, order)


def _numeric_moment(text: str) -> datetime:
    if digits := re.fullmatch(r"((?:19|20)\d{6}(?:\d{6})?)(?:\.0)?", text):
        return datetime.strptime(digits[1].ljust(14, "0"), "%Y%m%d%H%M%S")
    number = float(text.replace(",", "."))
    if 20_000 <= number < 80_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    for per_second in (1, 10**3, 10**6, 10**9):
        if 10**8 <= number / per_second < 10**11:
            return _EPOCH + timedelta(seconds=number / per_second)
    raise ValueError


def _written_moment(text: str, order: DateOrder | None) -> datetime:
    written = _DAY_AND_MONTH.sub(lambda match: _year_first(match, order), " ".join(text.split()), count=1)
    # dateutil reads GMT+1 as POSIX does, an hour west. People mean east.
    written = re.sub(r"(?:GMT|UTC) ?(?=[+-]\d)| \(\D+\)$", "", written)
    # Two defaults expose a text that leaves out its year, month or day.
    first, second = (
        _WRITTEN_DATES.parse(written, default=default, tzinfos=_zone)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
    )
    if first != second:
        raise ValueError
    return first


def _year_first(match: re.Match[str], order: DateOrder | None) -> str:
    first, second = int(match[1]), int(match[3])
    if order is None:
        # Nobody who writes dates with dots puts the month first.
        if match[2] != "." and first != second and 1 <= first <= 12 and 1 <= second <= 12:
            raise Ambiguous(
                f"{quoted(match.string)} may have the day or the month first; add --date-order dmy or --date-order mdy"
            )
        order = "mdy" if second > 12 else "dmy"
    day, month = (first, second) if order == "dmy" else (second, first)
    year = int(match[4]) if len(match[4]) == 4 else datetime.strptime(match[4], "%y").year
    return datetime(year, month, day).date().isoformat()


def _zone(name: str | None, offset_s: int | None) -> tzinfo | int | None:
    if offset_s is not None or name is None:
        return offset_s
    if name in _ZONE_PLACES:
        return tz.gettz(_ZONE_PLACES[name])
    if name not in _ZONE_HOURS:
        raise ValueError
    return _ZONE_HOURS[name] * 3600
