"""Limits, time-outs and retries for the calls to one endpoint: the model or a bot."""

import asyncio
import json
import math
import random
import re
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TypeVar

from kbcheck.config.base import CallLimits
from kbcheck.domain.errors import CallError, EndpointDown
from kbcheck.domain.text import plural, printable

T = TypeVar("T")

_FAILURES_IN_A_ROW = 12
"""This many calls that fail for good, with no success since they began, mean that the endpoint is down."""
_THROTTLES = 25
"""How many 429s one call, or pauses in a row the endpoint, may cost. By default that outlasts a minute's quota."""
_LONGEST_BACKOFF = 60.0
_LONGEST_RETRY_AFTER = 300.0
_RECOVERY = 0.25
"""How much of a concurrent call each success wins back after a 429."""
# Starts are spaced 7% wider than the rate allows. Then no second holds too many, though a start that came up to 20 ms
# late is made up for, and a request takes up to 50 ms longer than the next to arrive.
_RATE_MARGIN = 1.07
_CATCH_UP = 0.02
_HEAD_START = 0.02
_SPENT_QUOTA = re.compile("insufficient_quota|billing_hard_limit|billing_not_active|provider_quota_exceeded")


class Retry(Exception):
    """What an attempt raises for a fault that may pass."""

    def __init__(self, message: str, retry_after: float | None = None, throttled: bool = False) -> None:
        super().__init__(message)
        self.retry_after = retry_after
        self.throttled = throttled


class Caller:
    """Shared by all calls to one endpoint in one run. `name` reads as in 'the model' or 'the bot'."""

    def __init__(self, name: str, limits: CallLimits, redact: Callable[[str], str]) -> None:
        self._name = name
        self._limits = limits
        self._redact = redact
        # A call keeps its slot while it backs off, so a dead endpoint shows after a few calls and not after all.
        self._slots = asyncio.Semaphore(limits.concurrency)
        self._turnstile = asyncio.Lock()
        self._attempt_ended = asyncio.Event()
        self._stopped = asyncio.Event()
        self._stop_reason = ""
        self._gap = 60 / limits.requests_per_minute * _RATE_MARGIN if limits.requests_per_minute else 0.0
        self._next_start = 0.0
        self._window = float(limits.concurrency)
        self._in_flight = 0
        self._paused_at = self._paused_until = self._succeeded_at = -math.inf
        self._pauses = self._failures = 0

    async def call(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """The result of the first attempt that succeeds. Raises `CallError` or `EndpointDown`."""
        async with self._slots:
            try:
                return await self._with_retries(attempt)
            except CallError as error:
                raise type(error)(self._redact(str(error))) from None
            except EndpointDown as error:
                self._stop(str(error))
                raise type(error)(self._stop_reason) from None

    async def give_way(self) -> None:
        """After a call, let the waiting ones go out. Replies come in bunches, and slots idle while each is saved.

        The reply is paid for, so a cancellation is put off until the task's next wait. Save the reply before that.
        """
        try:
            if self._slots.locked():
                await asyncio.sleep(_HEAD_START)
        except asyncio.CancelledError:
            put_off_cancellation()

    async def _with_retries(self, attempt: Callable[[], Awaitable[T]]) -> T:
        began = _now()
        faults = throttles = 0
        while True:
            started = await self._take_turn()
            try:
                result = await self._timed(attempt)
            except Retry as fault:
                if (fault.retry_after or 0) > _LONGEST_RETRY_AFTER:
                    raise EndpointDown(f"{fault} It asks to wait {fault.retry_after:,.0f} s. Try again then.") from None
                if fault.throttled:
                    throttles += 1
                    self._slow_down(fault, started)
                else:
                    faults += 1
                if faults > self._limits.retries or throttles > _THROTTLES:
                    raise self._give_up(fault, faults + throttles, began) from None
                if not fault.throttled:
                    backoff = min(self._limits.backoff_seconds * 2 ** min(faults - 1, 20), _LONGEST_BACKOFF)
                    await self._sleep(max(fault.retry_after or 0, backoff * random.uniform(1, 1.25)))
            else:
                self._succeeded_at = _now()
                self._pauses = self._failures = 0
                self._window = min(self._window + _RECOVERY, self._limits.concurrency)
                return result

    async def _take_turn(self) -> float:
        """Wait until the rate, a pause and the narrowed concurrency allow one more attempt. Returns its start."""
        async with self._turnstile:
            while not self._stopped.is_set():
                now = _now()
                if (wait := max(self._next_start, self._paused_until) - now) > 0:
                    await self._sleep(wait)
                elif self._in_flight >= int(self._window):
                    self._attempt_ended.clear()
                    await self._attempt_ended.wait()
                else:
                    self._next_start = max(self._next_start, now - _CATCH_UP) + self._gap
                    self._in_flight += 1
                    return now
        raise EndpointDown(self._stop_reason)

    async def _timed(self, attempt: Callable[[], Awaitable[T]]) -> T:
        seconds = self._limits.timeout_seconds
        try:
            async with asyncio.timeout(seconds):
                return await attempt()
        except TimeoutError:
            raise Retry(
                f"{_capital(self._name)} timed out after {seconds:g} s. If it is just slow, raise its timeout_seconds."
            ) from None
        finally:
            self._in_flight -= 1
            self._attempt_ended.set()

    def _slow_down(self, fault: Retry, started: float) -> None:
        now = _now()
        wait = fault.retry_after or 0
        # Attempts that were under way when the last pause began tell nothing new.
        if started > self._paused_at:
            if self._pauses >= _THROTTLES:
                raise EndpointDown(f"{_capital(self._name)} keeps refusing calls. {fault}")
            if self._pauses == 0:
                self._window = max(1, self._window / 2)
            wait = max(wait, self._limits.backoff_seconds * min(2**self._pauses, 4))
            self._pauses += 1
            self._paused_at = now
        self._paused_until = max(self._paused_until, now + wait)

    def _give_up(self, fault: Retry, attempts: int, began: float) -> CallError | EndpointDown:
        # A call that others overtook with successes has a fault of its own.
        if self._succeeded_at < began:
            self._failures += 1
        if self._failures >= _FAILURES_IN_A_ROW:
            return EndpointDown(f"{self._failures} calls in a row to {self._name} failed. The last: {fault}")
        return CallError(f"{fault} (Tried {plural(attempts, 'time')}.)")

    def _stop(self, reason: str) -> None:
        if not self._stopped.is_set():
            self._stop_reason = self._redact(reason)
            self._stopped.set()
            self._attempt_ended.set()

    async def _sleep(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._stopped.wait()


def put_off_cancellation() -> None:
    """Call this in place of raising a caught `CancelledError`, which the task's next wait then raises."""
    task = asyncio.current_task()
    assert task is not None
    task.uncancel()
    task.cancel()


def raise_for_status(name: str, status: int, headers: Mapping[str, str], body: str | bytes) -> None:
    """Raise `Retry`, `CallError` or `EndpointDown` for an HTTP status that is not a success."""
    if 200 <= status < 300:
        return
    headers = {key.lower(): value for key, value in headers.items()}
    text = body.decode("utf-8", "replace") if isinstance(body, bytes) else body
    detail = error_detail(text)
    said = f"{_capital(name)} answered HTTP {status}{f' ({detail})' if detail else ''}."
    if status == 402 or (status < 500 and _SPENT_QUOTA.search(text)):
        raise EndpointDown(f"{said} Its quota or credit is used up: top it up with the provider.")
    if status == 429:
        raise Retry(f"{said} Lower its concurrency or requests_per_minute.", _retry_after(headers), throttled=True)
    if status in (408, 409, 425) or (status >= 500 and status != 501):
        raise Retry(f"{said} Check that it is running well.", _retry_after(headers))
    if status in (401, 407):
        raise EndpointDown(f"{said} Check its key or credentials, in the environment or .env.")
    if status == 403:
        # A firewall may refuse one question for its words, so only a series of these stops a run.
        raise Retry(f"{said} Check its key, and what that key is allowed to do.")
    if status in (404, 405, 410, 501):
        raise EndpointDown(f"{said} Check its URL, and the other settings that say what to call.")
    if status < 400:
        target = headers.get("location", "another address").partition("?")[0]
        raise EndpointDown(f"{said} It redirects to {printable(target)}: set its final URL, or check its credentials.")
    raise CallError(f"{said} Check that its settings describe the request that it expects.")


def error_detail(body: str) -> str:
    """The gist of an error's body on one short line: the message of JSON, the title of an HTML page."""
    found: object = body
    if re.match(r"\s*<", body):
        title = re.search(r"<title[^>]*>([^<]*)<", body[:20_000], re.IGNORECASE)
        found = f"an HTML page: {title[1]}" if title else "an HTML page"
    with suppress(ValueError, RecursionError):
        found = json.loads(body)
    if isinstance(found, list) and found:
        found = found[0]
    while isinstance(found, dict) and (keys := [key for key in ("message", "error", "detail") if found.get(key)]):
        found = found[keys[0]]
    line = printable(" ".join(str(found or "")[:2000].split()))
    # Cut between words: the first half of a key would slip past the redactor.
    return line if len(line) <= 300 else line[:300].rpartition(" ")[0] + "…"


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        with suppress(KeyError, ValueError):
            if math.isfinite(seconds := float(headers[name]) * unit):
                return max(seconds, 0)
    with suppress(KeyError, ValueError, OverflowError):
        when = parsedate_to_datetime(headers["retry-after"])
        return max((when.replace(tzinfo=when.tzinfo or UTC) - datetime.now(UTC)).total_seconds(), 0)
    return None


def _now() -> float:
    return asyncio.get_running_loop().time()


def _capital(name: str) -> str:
    return name[:1].upper() + name[1:]
