"""Finds the figures in a text, with their units, periods and bounds."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

from kbcheck.text.figures.figure import Figure, Kind
from kbcheck.text.figures.moments import find_moments
from kbcheck.text.figures.numerals import Numeral, find_numerals
from kbcheck.text.figures.qualifiers import ADVERBS, PERIODS, qualify
from kbcheck.text.figures.units import CENTS, CURRENCIES, END, MEASURES, PER_YEAR, PERCENT, SCALES, TIME_UNITS

__all__ = ["Figure", "find_figures"]

# One character for one, so that spans hold in the original.
_PLAIN = str.maketrans(
    "０１２３４５６７８９％＄￥．：／\u00a0\u202f\u2009\u2007\t‐‑‒−\u017f\u0130\u0131\u212a",
    "0123456789%$¥.:/     ----sIiK",
)
_EMPHASIS = re.compile(r"\*+|`+|(?<![^\W_])_+|_+(?![^\W_])|\\(?=[$%])|[\u00ad\u200b\u2060\ufeff]|(?<= ) +")
_NO_FIGURE = re.compile(
    r"https?://\S+|www\.\S+|(?<![\w.+-])[\w.+-]{1,64}@[\w.-]+"
    r"|\[\^?(?:doc|source|ref)? ?\d{1,2}(?:, ?\d{1,2})*\^?\]|【[^】]{0,40}】"
    r"|^ *\d{1,2}[.)](?= +[^\W\d])"
    r"|\b(?:40[13]|457|501) ?\([a-z]\)|\b401k\b|\b24/7\b",
    re.IGNORECASE | re.MULTILINE,
)
_IN_A_NAME = re.compile(r"(?:[A-Za-z]|\b[A-Z]+-|#)$")
_CURRENCY_BEFORE = re.compile(rf"(?<![a-z])({CURRENCIES.pattern}) ?$", re.IGNORECASE)
_RESTATED = r"(?:\)| \(\d+\))?"
_ADJECTIVES = (
    r"(?:(?:paid|unpaid|full|additional|extra|more|calendar(?![ -]day)|vacation|sick|leave|personal|free|bezahlte) "
    r"|(?!(?:business|working|calendar|work|clock)[ -]|(?:the|per|and|for|within|each|every|after|from|than|with|but) )"
    r"(?<!20\d\d )[a-z]{2,}(?:[^\Ws]|ss|us) (?=(?:\w+ )?(?:hours|days|weeks|months|years)\b)){0,3}"
)
"""What may stand between a number and its unit of time: 'one paid day', and any word in '40 credit hours'."""
_UNIT_AFTER = re.compile(
    rf"{_RESTATED}(?:,-|\+)?[ -]?(?:(?P<percent>{PERCENT})|(?P<money>{CURRENCIES.pattern})(?!\d)|(?P<cents>{CENTS})"
    rf"|{_ADJECTIVES}(?P<duration>{TIME_UNITS.pattern})|(?P<measure>{MEASURES.pattern})){END}",
    re.IGNORECASE,
)
_THINGS = re.compile(r" (?!(?:was|has|does|this|plus|unless|applies|degrees)\b)([a-z]{3,}s)\b")
_DAY_OF = re.compile(r" (?:day )?of (?:each|every|the) ")
_MINUS = re.compile(r"(?<![\w°])(?:[-–]|minus )$", re.IGNORECASE)
_MILLIONS = re.compile(r"[mMB]\b")
_RANGE = re.compile(r" ?(?:-|–|—|~|〜|to|or|bis|à|a) ?| and ", re.IGNORECASE)
_PARTS_OF_ONE = re.compile(r" ?| and ")
_WORDED_SHARE = re.compile(
    r"\b(?:(?<!first )(?<!second )(?<!and a )(?P<half>half)(?= (?:of |your |the |pay\b))"
    r"|(?P<overtime>time[ -]and[ -]a[ -]half)|(?:twice|double)(?= (?:your|the|their|time|pay)\b))",
    re.IGNORECASE,
)
_TOPS = {"a": 1, "one": 1, "two": 2, "three": 3}
_BOTTOMS = {"third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "tenth": 10}
_WORDED_FRACTION = re.compile(rf"\b({'|'.join(_TOPS)})[ -]({'|'.join(_BOTTOMS)})s?(?= of (?!an? ))", re.IGNORECASE)
_AND_A_HALF = re.compile(r" and a half\b", re.IGNORECASE)
_TIMES_A = re.compile(rf" ?(?:times?|x|mal|fois|veces) (?:a|per|each|every|pro|im|par|al) ({PERIODS.pattern})\b", re.I)
_EVERY = re.compile(r"\b(?:once )?(?:every|alle|tous les|cada) $", re.IGNORECASE)
_WORDED_FREQUENCY = re.compile(
    rf"\b(?:(?P<count>once|twice|einmal|zweimal)[ -](?:(?:a|per|each|every|pro|im) )?|(?<!of )every )"
    rf"(?:(?P<noun>{PERIODS.pattern})|(?P<counted>{ADVERBS.pattern}))\b"
    rf"|\b(?!annual\b|lifetime)(?P<adverb>{ADVERBS.pattern})(?= ?(?:[.,;|]|$| (?:in|on|by|and|at|basis)\b))",
    re.IGNORECASE,
)
_WORDED_DURATION = re.compile(
    r"\b(?<!quarter of )(?<!quarters of )(?P<half>half an? |a half[ -]|half[ -])?(?(half)|an? (?:full |single )?)"
    r"(?P<unit>hour|(?:business |working )?day|week|fortnight|month|year|decade)\b(?!-)",
    re.IGNORECASE,
)
_ANNIVERSARY = re.compile(r" (?:\w+ )?(?:anniversary|birthday)\b", re.IGNORECASE)


def find_figures(text: str) -> list[Figure]:
    """The figures in reading order. Citation marks, links, list numbers and names such as 'W-2' hold none."""
    return list(_find_figures(text))


@lru_cache(maxsize=1024)
def _find_figures(text: str) -> list[Figure]:
    """Cached, because each check of a reply reads the same few texts."""
    plain, places = _without_emphasis(text.translate(_PLAIN))
    numerals = find_numerals(plain)
    taken = bytearray(len(plain))
    skipped = [match.span() for match in _NO_FIGURE.finditer(plain)] if numerals else []
    moments = list(find_moments(plain, numerals))
    moment_ends = {moment.start: moment.end for moment in moments}
    for start, end in skipped:
        # '31. März' opens like a numbered list.
        if moment_ends.get(start, 0) <= end:
            taken[start:end] = b"\1" * (end - start)
    figures = _claim([*moments, *_fractions(plain)], taken)
    free = [numeral for numeral in numerals if not taken[numeral.start]]
    figures += _claim(_quantities(plain, free), taken)
    figures = _qualified(plain, figures)
    for figure in figures:
        taken[figure.end : figure.extent[1]] = b"\1" * (figure.extent[1] - figure.end)
    if worded := _claim(_worded(plain), taken):
        figures = _qualified(plain, figures + worded)
    return [_in_original(figure, text, places) for figure in figures]


def _without_emphasis(text: str) -> tuple[str, list[int] | None]:
    """The text without Markdown's marks, and where each character stood."""
    dropped = {place for match in _EMPHASIS.finditer(text) for place in range(*match.span())}
    if not dropped:
        return text, None
    places = [place for place in range(len(text)) if place not in dropped]
    return "".join(text[place] for place in places), places


def _in_original(figure: Figure, text: str, places: list[int] | None) -> Figure:
    start, end, extent = figure.start, figure.end, figure.extent
    if places:
        start, end, extent = places[start], places[end - 1] + 1, (places[extent[0]], places[extent[1] - 1] + 1)
    return replace(figure, text=text[start:end], start=start, end=end, extent=extent)


def _claim(candidates: Iterable[Figure], taken: bytearray) -> list[Figure]:
    claimed = []
    for figure in candidates:
        if not any(taken[figure.start : figure.end]):
            taken[figure.start : figure.end] = b"\1" * (figure.end - figure.start)
            claimed.append(figure)
    return claimed


def _qualified(text: str, figures: list[Figure]) -> list[Figure]:
    figures = sorted(figures, key=lambda figure: figure.start)
    done: list[Figure] = []
    for place, figure in enumerate(figures, 1):
        ceiling = figures[place].start if place < len(figures) else len(text)
        done.append(qualify(text, figure, done[-1].extent[1] if done else 0, ceiling))
    return done


def _quantities(text: str, numerals: list[Numeral]) -> list[Figure]:
    """Read from the right, so that the '5' of '5 to 10 days' can take its neighbour's unit."""
    found: list[Figure] = []
    for numeral in reversed(numerals):
        figure = _quantity(text, numeral)
        following = found[-1] if found else None
        if following and (link := _RANGE.fullmatch(text, figure.end, following.start)):
            between = text[max(0, figure.start - 8) : figure.start].lower() == "between "
            if link[0] != " and " or between:
                if figure.kind == "number" and not figure.calendar and following.unit and not figure.unit:
                    figure = replace(figure, kind=following.kind, unit=following.unit)
                elif figure.kind == "money" and following.kind == "number":
                    found[-1] = replace(following, kind="money", unit=figure.unit)
        if figure.kind in ("number", "ordinal") and _is_no_count(text, numeral):
            continue
        if (
            following
            and _PARTS_OF_ONE.fullmatch(text, figure.end, following.start)
            and (whole := _sum(figure, following))
        ):
            figure = replace(whole, text=text[figure.start : following.end], end=following.end)
            found.pop()
        found.append(figure)
    return found[::-1]


def _sum(large: Figure, small: Figure) -> Figure | None:
    """'1 hour 30 minutes' and 'five dollars and fifty cents' are one figure each."""
    if large.kind == small.kind == "money" and not small.unit:
        return replace(large, amounts=(large.amounts[0] + small.amounts[0],))
    if (large.unit, small.unit) in (("hour", "minute"), ("year", "month")):
        part = small.amounts[0] * SCALES[small.unit].size / SCALES[large.unit].size
        return replace(large, amounts=(large.amounts[0] + part,)) if part < 1 else None
    return None


def _is_no_count(text: str, numeral: Numeral) -> bool:
    if not numeral.spelled:
        is_a_decade = re.match(r"['’]?s\b", text[numeral.end : numeral.end + 3])
        return bool(is_a_decade or _IN_A_NAME.search(text, max(0, numeral.start - 8), numeral.start))
    if numeral.amounts[0] > (3 if numeral.ordinal else 1):
        return False
    # 'One' and 'first' are mostly not counts, unless they are all that is said.
    alone = len(text) < 20 and len(text.split()) <= 2 and not text[numeral.end :].strip(" .!")
    return not alone and not (numeral.ordinal and _DAY_OF.match(text, numeral.end))


def _quantity(text: str, numeral: Numeral) -> Figure:
    start, end, amounts = numeral.start, numeral.end, numeral.amounts
    kind: Kind = "ordinal" if numeral.ordinal else "number"
    unit = ""
    after = None if numeral.ordinal else _UNIT_AFTER.match(text, end)
    before = _CURRENCY_BEFORE.search(text, max(0, start - 8), start)
    if numeral.ordinal and (anniversary := _ANNIVERSARY.match(text, end)):
        kind, unit, end = "duration", "year", anniversary.end()
    # In '20 € 30 days' and '20 euros 30 days' the currency is the first number's.
    elif before and not re.search(r"\d ?$", text[max(0, before.start() - 2) : before.start()]):
        kind, unit, start = "money", CURRENCIES.name(before[1]), before.start()
        if after and after["money"] and unit == "$":
            unit, end = CURRENCIES.name(after["money"]), after.end()
        elif millions := _MILLIONS.match(text, end):
            amounts, end = (amounts[0] * (10**9 if millions[0] == "B" else 10**6),), millions.end()
    elif before and not after and not before[0].endswith(" "):
        kind, unit, start = "money", CURRENCIES.name(before[1]), before.start()
    elif after:
        end = after.end()
        if after["percent"]:
            kind, unit, amounts = "percent", "%", amounts[:1]
        elif after["money"]:
            kind, unit = "money", CURRENCIES.name(after["money"])
        elif after["cents"]:
            kind, amounts = "money", (amounts[0] / 100,)
        elif after["measure"]:
            kind, unit = "measure", MEASURES.name(after["measure"])
            if SCALES[unit].system == "degrees" and (minus := _MINUS.search(text, max(0, start - 6), start)):
                start, amounts = minus.start(), (-amounts[0],)
        else:
            kind, unit = "duration", TIME_UNITS.name(after["duration"])
    elif (times := _TIMES_A.match(text, end)) and (period := PERIODS.name(times[1])) in PER_YEAR:
        kind, amounts, end = "frequency", (amounts[0] * PER_YEAR[period],), times.end()
    elif kind == "number" and (things := _THINGS.match(text, end)):
        unit = things[1]
    if kind == "money" and unit != "$":
        amounts = amounts[-1:]
    if kind == "duration" and unit == "year" and text[end - 1] == "年" and amounts[0] > 1000:
        return Figure(text[start:end], start, end, "date", days=((int(amounts[0]), None, None),))
    recurs = kind == "duration" and bool(_EVERY.search(text, max(0, start - 12), start))
    return Figure(text[start:end], start, end, kind, amounts, unit, recurs=recurs)


def _fractions(text: str) -> Iterator[Figure]:
    """'Two thirds of your pay', which an article may round to 66.67%, 66.7% or 67%."""
    for match in _WORDED_FRACTION.finditer(text):
        share = Fraction(100 * _TOPS[match[1].lower()], _BOTTOMS[match[2].lower()])
        amounts = dict.fromkeys([share, *(round(share, places) for places in (2, 1, 0))])
        if share < 100:
            yield Figure(match[0], *match.span(), "percent", tuple(amounts), "%")


def _worded(text: str) -> Iterator[Figure]:
    """Figures that have no numeral: 'twice a year', 'monthly', 'within a week', 'half an hour'."""
    for match in _WORDED_FREQUENCY.finditer(text):
        period = PERIODS.name(match["noun"]) if match["noun"] else ADVERBS.name(match["counted"] or match["adverb"])
        if period in PER_YEAR:
            count = 2 if (match["count"] or "").lower() in ("twice", "zweimal") else 1
            yield Figure(match[0], *match.span(), "frequency", (count * PER_YEAR[period],))
    for match in _WORDED_SHARE.finditer(text):
        if match["half"]:
            yield Figure(match[0], *match.span(), "percent", (Fraction(50),), "%")
        else:
            yield Figure(match[0], *match.span(), "number", (Fraction(3, 2) if match["overtime"] else Fraction(2),))
    for match in _WORDED_DURATION.finditer(text):
        amount, end = Fraction(1, 2 if match["half"] else 1), match.end()
        if half := _AND_A_HALF.match(text, end):
            amount, end = amount + Fraction(1, 2), half.end()
        yield Figure(
            text[match.start() : end], match.start(), end, "duration", (amount,), TIME_UNITS.name(match["unit"])
        )
