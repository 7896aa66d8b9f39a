"""Splits the text of a reply into messages: one for JSON or plain text, many for server-sent events and NDJSON.

The shape is told from the text, because bots and their proxies often send the wrong Content-Type.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

_DONE = "[DONE]"
_DONE_LINE = re.compile(rb"[\r\n]data: ?\[DONE\][\r\n]+\Z")
_LINE_BREAK = re.compile(r"\r\n|\r|\n")
_EVENT_FIELD = re.compile(r"(?:data|event|id|retry)?:")
_JSON_START = re.compile(r'\s*(?:\{|\[\s*(?:[\[{"\]]|\Z))')
_OBJECT_START = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"')
_TEXT_EVENTS = ("", "message", "token", "delta", "chunk")
"""The names of events that may hold a bare piece of the answer."""
_PAGE_START = re.compile(
    r"(?>(?:<!--.*?-->|<\?xml[^>]*>)\s*)*<(?:!doctype\s+html|html|head|body|title|meta)\b", re.IGNORECASE | re.DOTALL
)


class Malformed(ValueError):
    """The text is not a whole reply. The message completes 'The bot sent …'."""


@dataclass(frozen=True, slots=True)
class Payload:
    messages: list[Any]
    streamed: bool = False
    closed: bool = False
    """The stream ended with `[DONE]`."""


def has_ended(received: bytes | bytearray) -> bool:
    """Whether a stream said that it is done. Some servers keep the connection open after that."""
    return _DONE_LINE.search(received[-32:]) is not None


def split(text: str, content_type: str = "") -> Payload:
    text = text.lstrip("\ufeff \t\r\n")
    if not text:
        raise Malformed("an empty reply")
    if _PAGE_START.match(text):
        raise Malformed("a web page instead of an answer")
    if _EVENT_FIELD.match(text):
        return _from_events(list(_events(text)))
    if not _JSON_START.match(text) and "json" not in content_type:
        return Payload([text])
    try:
        return Payload([_json(text)], streamed="ndjson" in content_type or "jsonl" in content_type)
    except Malformed:
        return Payload([_json(line) for line in _LINE_BREAK.split(text) if line.strip()], streamed=True)


def _json(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        raise Malformed("JSON that is cut off or malformed") from None


def _events(text: str) -> Iterator[tuple[str, str]]:
    """Each event's name and data. Unlike a browser, this keeps a last event that no blank line follows."""
    name = ""
    data: list[str] = []
    for line in [*_LINE_BREAK.split(text), ""]:
        field, _, value = line.partition(":")
        if not line:
            if data or name:
                yield name, "\n".join(data)
            name, data = "", []
        elif field == "event":
            name = value.strip()
        elif field == "data":
            data.append(value.removeprefix(" "))


def _from_events(events: list[tuple[str, str]]) -> Payload:
    tokens = [data for name, data in events if name in _TEXT_EVENTS and data.strip() != _DONE]
    is_text = not any(_OBJECT_START.match(data) for data in tokens)
    is_quoted = all(_QUOTED.fullmatch(data) for data in tokens)
    messages: list[Any] = []
    closed = False
    for name, data in events:
        if data.rstrip().endswith(_DONE):
            closed, data = True, data.rstrip().removesuffix(_DONE)
        if name == "error":
            messages.append({"event": name, "error": data or name, "message": data or name})
        elif is_text and name in _TEXT_EVENTS:
            messages.append(_json(data) if is_quoted and data else data)
        elif _JSON_START.match(data):
            # Some servers leave out the blank line between events, which makes their data NDJSON.
            messages += [_named(name, message) for message in split(data).messages]
        elif name:
            messages.append(_named(name, data))
    return Payload(messages, streamed=True, closed=closed)


def _named(name: str, message: Any) -> Any:
    if not name:
        return message
    return {"event": name, **message} if isinstance(message, dict) else {"event": name, "data": message}
