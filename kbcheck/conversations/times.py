"""Reads the times of one file or query, as logs and spreadsheets write them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, tzinfo

from dateutil import parser as dates

from kbcheck.domain.errors import InputError

CLOCK = re.compile(r"\d?\d:\d\d(:\d\d)?([.,]\d+)?( ?[ap]m)?", re.IGNORECASE)
"""A time without a day."""
_NO_TIME = ("", "null", "none", "nan", "nat", "n/a", "\\n", "-")
_DAY_AND_MONTH = re.compile(r"(\d\d?)[/-](\d\d?)[/-]\d\d")
_HOURS_AHEAD = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2}


class Times:
    def __init__(self, zone: tzinfo, typed: Iterable[str]) -> None:
        """A 3/14/2026 anywhere among `typed` settles what 3/4/2026 means."""
        self._zone = zone
        pairs = [(int(found[1]), int(found[2])) for text in typed if (found := _DAY_AND_MONTH.match(text))]
        orders = {first > 12 for first, second in pairs if max(first, second) > 12}
        self._day_first = orders.pop() if len(orders) == 1 else None

    def read(self, typed: str) -> datetime | None:
        """In UTC. None where it names no day."""
        if typed.lower() in _NO_TIME or CLOCK.fullmatch(typed):
            return None
        try:
            moment = self._moment(typed)
            return moment.replace(tzinfo=moment.tzinfo or self._zone).astimezone(UTC)
        except (ValueError, OverflowError, OSError):
            raise InputError(
                f"the time '{typed[:40]}' is unclear. Write it as 2026-01-31 or 2026-01-31T14:05+01:00"
            ) from None

    def _moment(self, typed: str) -> datetime:
        if epoch := re.fullmatch(r"(\d{10})(?:\d{3}|\d{6}|\.\d+)?", typed):
            return datetime.fromtimestamp(float(f"{epoch[1]}.{typed[10:].lstrip('.')}0"), UTC)
        with suppress(ValueError):
            return datetime.fromisoformat(typed)
        # dateutil takes GMT-0800 for eight hours ahead.
        typed = re.sub(r"(?:GMT|UTC)([+-][\d:]+)(?: \(.*\))?", r"\1", typed)
        orders = ("." in typed[:3], not typed[:4].isdigit())
        if self._day_first is not None and _DAY_AND_MONTH.match(typed):
            orders = (self._day_first, self._day_first)
        # Read twice under opposite assumptions: 01/02/2026, or a date without its year, comes out differently.
        one: datetime
        one, two = (
            dates.parse(typed, dayfirst=day_first, default=default, tzinfos=self._named_zone)
            for day_first, default in zip(orders, (datetime(2000, 1, 1), datetime(2004, 3, 3)), strict=True)
        )
        if one != two:
            raise ValueError(typed)
        return one

    def _named_zone(self, name: str | None, offset: int | None) -> int | None:
        """Seconds ahead of UTC, or None for our own zone. Names such as CST and IST belong to several."""
        if offset is not None or name is None:
            return offset
        if name in _HOURS_AHEAD:
            return 3600 * _HOURS_AHEAD[name]
        if name not in (self._zone.tzname(datetime(2025, month, 1)) for month in (1, 7)):
            raise ValueError(name)
        return None
