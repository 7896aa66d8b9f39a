"""One conversation's turns, from a list of messages or from a 'Nurse: …' transcript."""

import json
import re
from collections import Counter
from itertools import pairwise
from typing import Any

from kbcheck.domain.errors import InputError
from kbcheck.domain.judging import Turn
from kbcheck.domain.text import storable

SPEAKER_KEYS = ("role", "speaker", "sender", "author", "from")
TEXT_KEYS = ("content", "text", "message", "utterance", "body", "value")
_OTHER_CONTENT = ("parts", "refusal", "tool_calls", "function_call", "arguments", "output")
BACKGROUND = ("system", "developer", "note")
"""Turns that set the scene, and are nobody's part in the exchange."""

_USUAL_SPEAKERS = (
    "user|assistant|system|bot|chatbot|ai|agent|human|customer|client|visitor|caller|employee|nurse|doctor|patient"
)
_USUAL_NAME = re.compile(rf"\b(?i:{_USUAL_SPEAKERS})\b(?! [a-z])")
"""'Nurse Kim' and 'HR bot', but not 'Doctor visits'."""
_HEADING = re.compile(
    r"(?i:notes?|sources?|references?|links?|examples?|tips?|warning|important|step \d+)"
    r"|.* (?:a|an|the|your|our|is|are|for|to|of|you|these)\b.*"
)
_CLOCK = r"(?:[\[(]\d[\w :/.,+-]{2,30}[\])]|\d[\d:/., +TZ-]{3,32}(?:[ap]m)?)"
_LABEL = re.compile(
    rf"^[ \t>]*(?:<\w+>)*(?P<bullet>[*•-] +|\d{{1,3}}[.)] +)?[*-]*(?:{_CLOCK}[ -]*)?[*\[]*"
    r"(?P<name>[^\W\d][\w.'’-]*(?: [\w.'’-]+){0,3}?)(?:\]|</\w+>)?"
    r"(?: ?[(\[][^()\[\]\n]{1,40}[)\]]| \d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?)?\** ?[:：](?!//|(?<=\d:)\d\d)(?:\*+|</\w+>)?",
    re.MULTILINE | re.IGNORECASE,
)
_LABEL_IN_LINE = re.compile(rf"(?P<bullet>)\b(?P<name>{_USUAL_SPEAKERS}):", re.IGNORECASE)
_SPELLED_BREAK = re.compile(r"(?:\\r)?\\n|<br ?/?>|</(?:p|div)>", re.IGNORECASE)


def turns_of(value: object) -> tuple[Turn, ...]:
    if isinstance(value, dict) and "messages" in value:
        value = value["messages"]
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = "\n".join(value)
    if isinstance(value, list):
        return tuple(_turn(message, number) for number, message in enumerate(value, 1))
    if not isinstance(value, str) or not value.strip():
        raise InputError("it has no messages. Give a list of them, or a transcript")
    if re.match(r"\s*\[\s*\{", value):
        raise InputError("its messages are not valid JSON. Check whether the export cut them short")
    return _transcript(storable(value).replace("\r\n", "\n").replace("\r", "\n"))


def text_of(content: Any) -> str:
    """A message's words, whether they come as text or as a list of parts."""
    if isinstance(content, list):
        return "\n".join(map(text_of, content))
    if not isinstance(content, dict):
        return "" if content is None else storable(str(content))
    text = content.get("text")
    if isinstance(text := text.get("value") if isinstance(text, dict) else text, str):
        return storable(text)
    if re.search("image|audio|file", str(content.get("type"))):
        return storable(f"[{content['type']}]")
    return storable(json.dumps(content.get("function", content), ensure_ascii=False, default=str))


def _turn(message: object, number: int) -> Turn:
    fields = {str(key).lower(): value for key, value in message.items()} if isinstance(message, dict) else {}
    # In OpenAI's Responses format, a tool call has a type and no role.
    speaker = next((fields[key] for key in (*SPEAKER_KEYS, "type") if fields.get(key)), None)
    contents = [fields[key] for key in (*TEXT_KEYS, *_OTHER_CONTENT) if key in fields]
    if not isinstance(speaker, str) or speaker in ("message", "text") or not contents:
        raise InputError(f'message {number} is not like {{"role": "user", "content": "…"}}. Give it both keys')
    return Turn(storable(speaker.strip()), "\n".join(filter(None, map(text_of, contents))).strip())


def _transcript(text: str) -> tuple[Turn, ...]:
    if "\n" not in text.strip():
        text = _SPELLED_BREAK.sub("\n", text)
    is_one_line = "\n" not in text.strip() and _LABEL_IN_LINE.match(text)
    labels = _speakers(list((_LABEL_IN_LINE if is_one_line else _LABEL).finditer(text)))
    if not labels:
        raise InputError("its transcript names no speaker. Begin each turn with one, as in 'Nurse: Good morning'")
    ends = [label.start() for label in labels[1:]] + [len(text)]
    turns = [Turn(label["name"], text[label.end() : end].strip()) for label, end in zip(labels, ends, strict=True)]
    preamble = text[: labels[0].start()].strip()
    return (Turn("note", preamble), *turns) if preamble else tuple(turns)


def _speakers(labels: list[re.Match[str]]) -> list[re.Match[str]]:
    """The labels that begin a turn. 'Dose: 5 mg' inside a reply looks like one too, and its words are the reply's."""
    labels = [label for label in labels if not _HEADING.fullmatch(label["name"])]
    unlisted = [label for label in labels if not label["bullet"]]
    for candidates in (unlisted, labels):
        names = [label["name"].casefold() for label in candidates]
        counts = Counter(names)
        sure = [at for at, label in enumerate(candidates) if counts[names[at]] > 1 or _USUAL_NAME.search(label["name"])]
        if len({names[at] for at in sure} - set(BACKGROUND)) > 1:
            # An unusual name that is there once counts where it answers somebody: Customer, Ava, Customer.
            answering = [one + 1 for one, two in pairwise(sure) if two > one + 1 and names[one] == names[two]]
            return [candidates[at] for at in sorted([*sure, *answering])]
    return labels
