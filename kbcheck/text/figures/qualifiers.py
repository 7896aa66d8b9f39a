"""The words around a figure that change its meaning: a period ('a night') and a bound ('up to')."""

import re
from dataclasses import replace
from typing import cast

from kbcheck.text.figures.figure import Bound, Figure
from kbcheck.text.figures.units import Spellings

PERIODS = Spellings(
    {
        "hour": r"hour|hr|h|stunde|heure|hora|ora|uur",
        "day": r"(?:work|working |business )?day|night|diem|tag|nacht|jour|nuit|d[ií]a|noche|giorno|notte|dag",
        "week": r"(?:work ?)?week|wk|woche|semaine|semana|settimana",
        "fortnight": r"fortnight|two weeks|other week",
        "month": r"month|mo|monat|mois|mese|mes|mês|maand",
        "quarter": r"quarter|quartal|trimestre|kwartaal",
        "year": r"year|yr|annum|(?:kalender)?jahr|année|anno|a[ñn]o|an|jaar",
        "pay period": r"pay ?(?:period|check|cheque)",
        "half-year": r"semester|half-year|halbjahr",
        "lifetime": r"lifetime",
        "visit": r"visit|test|trip|claim|occurrence|incident|session|stay|admission|event|scan|meal|prescription"
        r"|appointment|shift|course|order|transaction|time|besuch|reise",
        "mile": r"mile",
        "kilometre": r"kilomet(?:er|re)|km",
        "person": r"person|individual|employee|member|head|child|user|personne|persona",
        "family": r"family|household|team|familie|famille|familia",
    }
)
ADVERBS = Spellings(
    {
        "hour": r"hourly|stündlich\w*",
        "day": r"daily|nightly|täglich\w*|diari[oa]s?",
        "fortnight": r"bi-?weekly|fortnightly",
        "week": r"weekly|wöchentlich\w*|hebdomadaires?|semanal(?:es)?",
        "half-year": r"(?:semi|bi)-?annual(?:ly)?|half-yearly|halbjährlich\w*",
        "half-month": r"semi-?monthly",
        "month": r"monthly|monatlich\w*|mensuel(?:le)?s?|mensual(?:es)?|mensil[ei]|maandelijks",
        "quarter": r"quarterly|vierteljährlich\w*",
        "year": r"annually|annual(?! leave)|yearly|p\.a\.|jährlich\w*|annuel(?:le)?s?|anual(?:es)?|jaarlijks",
        "lifetime": r"one-time|one-off|lifetime|einmalig\w*",
    }
)
_HEADS = ("person", "family")
_KIND_OF = r"(?:(?:calendar|plan|fiscal|benefit|leave|school|academic|tax|bi-?weekly|covered|office|single) )?"
_PER = re.compile(
    rf"(?:/ ?|\b(?:per|an?|each|every|pro|je|im|am|par|por|al|ao) ){_KIND_OF}(?P<noun>{PERIODS.pattern})\b(?!['’]s|-)"
    rf"|(?<![\w-])(?P<adverb>{ADVERBS.pattern})(?!\w)",
    re.IGNORECASE,
)
_PHRASE_END = re.compile(r"[,;:|()\n]|[.!?](?:\s|$)|\b(?:and|or|but|if|when|after|once|which|und|et|y)\b", re.I)
_OF_SOMETHING_ELSE = re.compile(
    r"\b(?:paid|billed|payable|accrued|accruing|charged|reviewed|adjusted|(?:to|towards?|from|above"
    r"|over) \w+(?: \w+)?) $",
    re.IGNORECASE,
)
"""'$600 paid monthly' and '$5 towards your monthly bill' are no amounts a month."""
_REACH = 60

_BOUNDS = Spellings(
    {
        "at most": r"up to|at (?:the )?most|(?:no|not|never) (?:more|later|longer|greater|higher) than"
        r"|not (?:to )?exceed"
        r"|max(?:imum|imal|\.)?(?: of| is)?|capped at|limited to|(?:cap|limit|ceiling) (?:of|is)|as (?:much|many) as"
        r"|within|(?:less|fewer|younger|shorter) than|under|below|before|by|until|<=?|≤"
        r"|bis(?: zum?)?|höchstens|spätestens(?: am)?|innerhalb(?: von)?|jusqu['’](?:à|au)|au plus|hasta|fino a|até",
        "at least": r"at (?:the )?least|(?:no|not|never) (?:less|fewer|earlier|sooner) than|min(?:imum|\.)?(?: of| is)?"
        r"|(?:more|greater|longer|older|later) than|(?<!roll )(?<!rolls )(?<!carry )(?<!carries )over|above"
        r"|exceed(?:s|ing)?|in excess of|after|starting at|>=?|≥"
        r"|mindestens|frühestens(?: am)?|mehr als|au moins|plus de|al menos|más de|almeno|pelo menos|minstens",
        "exactly": r"exactly|precisely|genau|exactement",
        "about": r"about|around|approximately|approx\.?|roughly|nearly|almost|circa|ca\.|~|etwa|ungefähr|environ",
    }
)
_BOUND_BEFORE = re.compile(rf"(?<!\w)({_BOUNDS.pattern}):? ?(?:the |a |age )?$", re.IGNORECASE)
_BOUNDS_AFTER = Spellings(
    {
        "at most": r"or (?:less|fewer|under|below|younger|earlier)|at (?:the )?(?:most|latest)|max(?:imum)?"
        r"|以内|以下|まで",
        "at least": r"or (?:more|over|above|older|later|longer|higher|greater)|at (?:the )?least|minimum|以上",
    }
)
_BOUND_AFTER = re.compile(rf"(?: [a-z]+s| old)?,? ?({_BOUNDS_AFTER.pattern})(?![a-z]| \d| [$€£]| of\b)", re.IGNORECASE)
_FORBIDDING = re.compile(r"\b(?:can(?:not|['’]t| not)|(?:may|must|should|shall) (?:not|never)) (?:\w+ ){0,3}$", re.I)
_COMPARATIVE = re.compile(r"\w+ than|exceed|over|under|above|below", re.IGNORECASE)
_FOR_MOMENTS_ONLY = ("by", "until", "before", "bis")


def qualify(text: str, figure: Figure, floor: int, ceiling: int) -> Figure:
    """The figure with its period and bound, read from the text between its neighbours."""
    start, end = figure.start, figure.end
    per: dict[str, str] = {}
    if figure.kind in ("money", "percent", "duration", "measure", "number") and not figure.calendar:
        per, end = _periods(text, figure, floor, ceiling)
    bound = "at least" if "+" in figure.text[1:] else ""
    if before := _BOUND_BEFORE.search(text, max(floor, start - 30), start):
        is_moment = figure.kind in ("date", "time", "ordinal")
        if is_moment or before[1].lower() not in _FOR_MOMENTS_ONLY:
            bound, start = _BOUNDS.name(before[1]), before.start()
        if _COMPARATIVE.fullmatch(before[1]) and (ban := _FORBIDDING.search(text, max(floor, start - 50), start)):
            # "You can't claim more than $75" sets a ceiling.
            bound, start = "at most" if bound == "at least" else "at least", ban.start()
    elif after := _BOUND_AFTER.match(text, end) or _BOUND_AFTER.match(text, figure.end):
        bound, end = _BOUNDS_AFTER.name(after[1]), max(end, after.end())
    return replace(
        figure, period=per.get("period", ""), head=per.get("head", ""), bound=cast(Bound, bound), extent=(start, end)
    )


def _periods(text: str, figure: Figure, floor: int, ceiling: int) -> tuple[dict[str, str], int]:
    """The period and head that follow in the same phrase, else a period that leads it ('a monthly fee of')."""
    per: dict[str, str] = {}
    end = figure.end
    for match in _PER.finditer(text, end, min(ceiling, end + _REACH)):
        between = text[end : match.start()]
        # 'A' is a period only right behind the figure: 'for a year' is a length of time.
        is_article = match[0].lower().startswith(("a ", "an ")) and re.search(r"\b(?:for|to|of|within|in) $", between)
        if figure.kind == "number" and between.endswith(" in "):  # '3 cards in a year'.
            is_article = False
        if match["adverb"] and between.endswith(" in "):  # '$600 in monthly instalments'.
            break
        if _PHRASE_END.search(between) or _OF_SOMETHING_ELSE.search(between) or is_article or len(between.split()) > 5:
            break
        name = _name(match)
        if per.setdefault("head" if name in _HEADS else "period", name) == name:
            end = match.end()
    if "period" not in per:
        for match in _PER.finditer(text, max(floor, figure.start - _REACH), figure.start):
            leads = match["adverb"] or match[0].lower().startswith(("per ", "each ", "every ", "pro "))
            if leads and _name(match) not in _HEADS and not _PHRASE_END.search(text, match.end(), figure.start):
                per["period"] = _name(match)
    return per, end


def _name(match: re.Match[str]) -> str:
    return PERIODS.name(match["noun"]) if match["noun"] else ADVERBS.name(match["adverb"])
