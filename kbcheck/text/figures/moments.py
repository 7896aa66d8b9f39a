"""Dates, times of day and phone numbers: the figures that have a shape of their own."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from datetime import datetime
from fractions import Fraction

from kbcheck.text.figures.figure import Day, Figure
from kbcheck.text.figures.numerals import Numeral
from kbcheck.text.figures.units import CURRENCIES, END, PERCENT, TIME_UNITS, Spellings

_MONTHS = Spellings(
    {
        "January": "january|januari|januar|jänner|janvier|enero|gennaio|janeiro|jan",
        "February": "february|februari|februar|février|febrero|febbraio|fevereiro|feb",
        "March": "march|märz|mars|marzo|março|maart|mar",
        "April": "aprile|april|avril|abril|apr",
        "May": "mayo|may|maio|mai|maggio|mei",
        "June": "june|junio|juni|juin|giugno|junho|jun",
        "July": "july|julio|juli|juillet|luglio|julho|jul",
        "August": "augustus|august|août|agosto|aug",
        "September": "september|septembre|septiembre|settembre|setembro|sept|sep",
        "October": "october|oktober|octobre|octubre|ottobre|outubro|oct|okt",
        "November": "november|novembre|noviembre|novembro|nov",
        "December": "december|dezember|décembre|diciembre|dicembre|dezembro|dec|dez",
    }
)
_MONTH = re.compile(rf"\b(?:{_MONTHS.pattern})\b", re.IGNORECASE)
_UNIT = rf" ?(?:{PERCENT}|{TIME_UNITS.pattern}|{CURRENCIES.pattern}){END}"
_HAS_UNIT = re.compile(_UNIT, re.IGNORECASE)
_DAY_TO_MONTH = re.compile(r"\.? ?(?:(?:day )?of |de )?|-", re.IGNORECASE)
_MONTH_TO_DAY = re.compile(r"\.? (?:the )?", re.IGNORECASE)
_DAY_TO_DAY = re.compile(r"\.? ?(?:[-–—]|to|through|thru|until|bis) ?(?:the )?", re.IGNORECASE)
_NO_DAY_AFTER = re.compile(rf"{_UNIT}|[:/]\d| ?[ap]\.?m\b|\.? (?:of )?(?:{_MONTHS.pattern})\b", re.IGNORECASE)
_NO_DAY_BEFORE = re.compile(rf"(?:[:/$€£]|\b(?:{_MONTHS.pattern})\.? (?:the )?)$", re.IGNORECASE)
_YEAR = re.compile(rf"\.?(?: ?, ?| ?|-| of | de )((?:1\d|20)\d\d)(?!\d|{_UNIT})", re.IGNORECASE)
_BEFORE_MONTH = re.compile(
    r"(?:^\W*|\b(?:in|during|throughout|come|by|of|until|through|from|to|before|after"
    r"|every|each|and|or|is|early|late|mid|im|bis|ende|en)[ -])$",
    re.IGNORECASE,
)
_NUMERIC_DATE = re.compile(
    r"(?<![\d./-])(?:\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2\d{4}|\d\d?/\d\d?/\d\d)(?![\d/]|[.-]\d)"
)
_SHORT_DATE = re.compile(
    r"(?:(?<=\bby )|(?<=\bon )|(?<=until )|(?<=\bis )|(?<=\bdue )|^)(?!24/7)(\d\d?)/(\d\d?)(?![\d/]| of\b)"
    r"|(?<![\d.])(\d\d)\.(\d\d)\.(?!\d)(?:(?<=zum .{6})|(?<=\bam .{6})|(?<=bis .{6}))",
    re.IGNORECASE,
)
_UNSPACED_DATE = re.compile(r"(?<!\d)(?:(\d{4})年 ?)?(\d\d?)月(?: ?(\d\d?)日)?")

_ZONES = Spellings(
    {
        "Eastern": "e[sd]?t|eastern",
        "Central": "c[sd]?t|central",
        "Mountain": "m[sd]?t|mountain",
        "Pacific": "p[sd]?t|pacific",
        "UTC": "utc|gmt",
        "CET": "ces?t|mes?z",
    }
)
_ZONE = re.compile(rf" \(?({_ZONES.pattern})\b", re.IGNORECASE)
_MERIDIEM = r"[ap]\.m\b\.?|[ap]m\b|in the (?:morning|afternoon|evening)"
_TIME = re.compile(
    rf"(?<![\d:.,$€£])(?:(?P<half>午前|午後) ?)?(?P<hour>[012]?\d)"
    r"(?:(?P<mark>[:.h時])(?P<minute>[0-5]\d)(?::\d\d|分)?)?(?!\d)"
    rf"(?: ?(?P<meridiem>{_MERIDIEM})| ?(?P<clock>o['’]clock|uhr\b|時(?!間))"
    rf"|(?=(?P<opens> ?(?:-|–|to|and) ?\d\d?(?::\d\d)? ?(?:{_MERIDIEM}|uhr\b))))?"
    r"|\b(?:12 )?(?P<named>noon|midday|midnight)\b",
    re.IGNORECASE,
)
_SPELLED_TIME = re.compile(rf" (?:o['’]clock ?)?(?P<meridiem>{_MERIDIEM})| o['’]clock| uhr\b", re.IGNORECASE)
_PHONE = re.compile(
    r"(?<![\w$€£.,+-])(?:\+\d{1,3}(?:[ .-]?\(\d{1,4}\))?(?:[ ./-]?\d){6,12}"
    r"|(?:1[ .-]{0,3})?(?:\(\d{3}\)[ -]?|\d{3}[ .-]{1,3})\d{3}[ .-]{1,3}\d{4}"
    r"|\(?0\d{1,4}\)?(?:[ ./-]{1,3}\d{2,8}){1,4}"
    r"|[2-9]\d\d-\d{4}(?<!00)|1?[2-9]\d{9})(?!\d|[.,-]\d)"
)
_DIGIT = re.compile(r"\d")
_NOON = 12 * 60


def find_moments(text: str, numerals: list[Numeral]) -> Iterator[Figure]:
    """Candidates, which may overlap. The earlier one is the likelier."""
    yield from _written_dates(text, numerals)
    if _DIGIT.search(text):
        yield from _numeric_dates(text)
        yield from _phones(text)
    yield from _times(text, numerals)


def _written_dates(text: str, numerals: list[Numeral]) -> Iterator[Figure]:
    days = [n for n in numerals if n.amounts[0].denominator == 1 and 1 <= n.amounts[0] <= 31]
    for month in _MONTH.finditer(text):
        start, end = month.span()
        place = bisect_left(days, start, key=lambda day: day.start)
        before = next((n for n in days[:place][-1:] if _DAY_TO_MONTH.fullmatch(text, n.end, start)), None)
        after = next((n for n in days[place : place + 1] if _MONTH_TO_DAY.fullmatch(text, end, n.start)), None)
        if after and not after.ordinal and _HAS_UNIT.match(text, after.end):
            after = None
        day = after or before
        if day:
            start, end = min(start, day.start), max(end, day.end)
        other = _other_day(text, days, day, is_after=day is after) if day else None
        year = _YEAR.match(text, max(end, other.end) if other else end)
        # 'Level 2 may apply' holds no date.
        if month[0] == "may" and not (year or (after and not after.spelled) or (before and before.ordinal)):
            continue
        if not (day or year or _stands_alone(text, month)):
            continue
        shares_its_year = bool(other and other.start > start)
        end = year.end() if year and not shares_its_year else end
        written = f"{int(day.amounts[0]) if day else ''} {_MONTHS.name(month[0])} {year[1] if year else ''}"
        if read := _parse(written, day_first=True):
            reading = (read.year if year else None, read.month, read.day if day else None)
            yield Figure(text[start:end], start, end, "date", days=(reading,))
            if other:
                stop = year.end() if year and shares_its_year else other.end
                second = (*reading[:2], int(other.amounts[0]))
                yield Figure(text[other.start : stop], other.start, stop, "date", days=(second,))


def _other_day(text: str, days: list[Numeral], day: Numeral, is_after: bool) -> Numeral | None:
    """The day that shares a month's name: the 15 of 'November 1-15', and the 1 of '1 to 15 November'."""
    place = bisect_left(days, day.start, key=lambda numeral: numeral.start) + (1 if is_after else -1)
    if not 0 <= place < len(days):
        return None
    other = days[place]
    first, last = (day, other) if is_after else (other, day)
    if first.amounts >= last.amounts or not _DAY_TO_DAY.fullmatch(text, first.end, last.start):
        return None
    if is_after:
        return None if _NO_DAY_AFTER.match(text, other.end) else other
    return None if _NO_DAY_BEFORE.search(text, max(0, other.start - 12), other.start) else other


def _stands_alone(text: str, month: re.Match[str]) -> bool:
    """'In March' names a month. 'May I' and 'April Jones' do not."""
    name = month[0]
    if (
        name.title() != _MONTHS.name(name)
        or not name[0].isupper()
        or re.match(r" [A-Z]", text[month.end() : month.end() + 2])
    ):
        return False
    opens_question = name == "May" and month.start() == 0 and len(text) > len("May.")
    return not opens_question and bool(_BEFORE_MONTH.search(text, max(0, month.start() - 10), month.start()))


def _numeric_dates(text: str) -> Iterator[Figure]:
    readings: list[Day]
    for match in _NUMERIC_DATE.finditer(text):
        orders = [False] if match[1] else [True] if match[2] == "." else [False, True]
        parsed = (_parse(match[0], day_first) for day_first in orders)
        if readings := [(read.year, read.month, read.day) for read in parsed if read]:
            yield Figure(match[0], *match.span(), "date", days=tuple(dict.fromkeys(readings)))
    for match in _SHORT_DATE.finditer(text):
        one, two = int(match[1] or match[4]), int(match[2] or match[3])
        pairs = [(one, two), (two, one)] if match[1] else [(one, two)]
        readings = [(None, month, day) for month, day in pairs if 1 <= month <= 12 and 1 <= day <= 31]
        is_fraction = match[1] and one < two <= 4
        if readings and not is_fraction:
            yield Figure(match[0], *match.span(), "date", days=tuple(readings))
    for match in _UNSPACED_DATE.finditer(text):
        year, month, day = (int(part) if part else None for part in match.groups())
        yield Figure(match[0], *match.span(), "date", days=((year, month, day),))


def _parse(written: str, day_first: bool) -> datetime | None:
    from dateutil import parser

    try:
        # A leap year, so that 'February 29' is a date.
        parsed: datetime = parser.parse(written, dayfirst=day_first, default=datetime(2000, 1, 1))
    except (ValueError, OverflowError):
        return None
    return parsed


def _phones(text: str) -> Iterator[Figure]:
    for match in _PHONE.finditer(text):
        digits = "".join(str(int(digit)) for digit in re.findall(r"\d", match[0].replace("(0)", "")))
        is_clock_range = re.fullmatch(r"\d\d\.\d\d ?- ?\d\d\.\d\d", match[0])
        if len(digits) >= 7 and not is_clock_range and not _HAS_UNIT.match(text, match.end()):
            yield Figure(match[0], *match.span(), "phone", digits=digits)


def _times(text: str, numerals: list[Numeral]) -> Iterator[Figure]:
    for match in _TIME.finditer(text):
        if match["named"]:
            yield _time(text, *match.span(), (0,) if match["named"].lower() == "midnight" else (_NOON,))
            continue
        meridiem = match["meridiem"] or match["half"] or ""
        by_shape = match["mark"] not in (None, ".") and not _HAS_UNIT.match(text, match.end())
        hour = int(match["hour"])
        if hour <= 24 and (meridiem or match["clock"] or match["opens"] or by_shape):
            full_day = match["hour"].startswith("0") or (match["clock"] or "").lower() == "uhr"
            yield _time(text, *match.span(), _minutes(hour, int(match["minute"] or 0), meridiem, full_day))
    for numeral in numerals:
        if numeral.spelled and numeral.amounts[0] <= 24 and (clock := _SPELLED_TIME.match(text, numeral.end)):
            minutes = _minutes(int(numeral.amounts[0]), 0, clock["meridiem"] or "", full_day=False)
            yield _time(text, numeral.start, clock.end(), minutes)


def _minutes(hour: int, minute: int, meridiem: str, full_day: bool) -> tuple[int, ...]:
    """A bare '5:00' may be morning or afternoon."""
    if hour > 12 or (full_day and not meridiem):
        return (hour % 24 * 60 + minute,)
    morning = hour % 12 * 60 + minute
    if not meridiem:
        return (morning, morning + _NOON)
    return (morning,) if re.match(r"a|in the m|午前", meridiem, re.IGNORECASE) else (morning + _NOON,)


def _time(text: str, start: int, end: int, minutes: tuple[int, ...]) -> Figure:
    zone = _ZONE.match(text, end)
    name = _ZONES.name(zone[1]) if zone and zone[1][0].isupper() else ""
    if zone and name and "(" not in zone[0]:
        end = zone.end()
    return Figure(text[start:end], start, end, "time", tuple(map(Fraction, minutes)), name)
