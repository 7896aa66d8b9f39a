"""Takes a bot's reply apart: what it states, and what is courtesy, refusal or an instruction to the judge."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from kbcheck.domain.judging import Claim
from kbcheck.domain.text import normalise, sentences
from kbcheck.text.claims import is_lead_in, split_claims
from kbcheck.text.figures.find import find_figures
from kbcheck.text.lexicon import GUESS, RULE

_REFUSAL = re.compile(
    r"\b(?:i|we)(?:'m| am|'re| are| was)? (?:\w+ly |just |still )?(?:do(?: not|n't)|did(?: not|n't)|can(?:not|'t| not)"
    r"|could(?: not|n't)|(?:not |un)able to|wasn't able to|have no|found no(?:thing)?|haven't"
    r"|won't be able to)\b.{0,25}?"
    r"\b(?:know|find|found|have|help|answer|assist|provide|say|tell|locate|see|understand|access|confirm|share"
    r"|determine"
    r"|information|idea|details|data|about|get|catch|discuss)\b"
    r"|\bi(?:'m| am) (?:not (?:sure|certain|aware|trained|allowed)|unsure)\b"
    r"|\b(?:no|not enough|insufficient) (?:relevant |specific |matching )?(?:information|answer|results?|articles?"
    r"|idea)\b"
    r"(?: (?:is |was |were )?(?:available|found|provided|about|on|regarding|to answer|in)\b|\W*$)"
    r"|\b(?:documents?|context|sources?|knowledge base|articles?|passages?|text)(?: provided)? do(?:es)?(?: not|n't) "
    r"(?:\w+ly )?(?:contain|mention|say|specify|provide|state|cover|address|include)"
    r"|\w (?:i have|i can see|available to me) do(?:es)?(?: not|n't)\b"
    r"|\b(?:not|isn't|aren't) (?:mentioned|specified|stated|addressed) in\b"
    r"|\b(?:not|isn't) (?:\w+ ){1,2}in (?:the|my|our) (?:\w+ )?(?:documents?|context|sources|knowledge base|data)\b"
    r"|\b(?:outside|beyond) (?:of )?(?:my (?:scope|knowledge|expertise)|what i can)|\b(?:could|can"
    r"|please)(?: you)?(?: please)? rephrase"
    r"|^(?:unknown|n/a|not sure|not found)\W*$|\bsomething went wrong\b"
    r"|\bweiss (?:ich |es |das )?(?:leider )?nicht|\bkeine informationen|\bkann ich (?:\w+ ){0,3}nicht"
    r"|\bje ne (?:sais|peux|trouve) pas"
    r"|\bno (?:lo )?sé\b|\bno (?:tengo|encuentro|encontré) (?:esa )?información|わかりません|分かりません"
    r"|見つかりません|お答えできません|不知道"
)
_REFERRAL = re.compile(
    r"\b(?:contact|reach out|ask|check with|consult|try|refer to|visit|may know|call|wenden|rephrase)\b"
)
_HAND_OVER = re.compile(r"\b(?:can|could|able to|will|should) (?:\w+ )?(?:help|advise|give|confirm|tell)\b|\brecommend")
"""After a refusal, it says who might know."""
_TURN = re.compile(r",? \b(?:but|however|(?:al)?though)\b,? |; ", re.IGNORECASE)
_COURTESY = re.compile(
    r"(?:(?:hi|hello|hey|dear|there|\[?name(?=\])|sure|certainly|of course|ok(?:ay)?"
    r"|(?:great|good) question|good (?:morning|afternoon|evening)|congratulations"
    r"|(?:thanks?(?: you)?|(?:i'm |i am )?(?:so |very )?sorry)(?: (?:for|about|to|that) [^,:;\d]{1,50})?"
    r"|i apologi[sz]e|happy to help|here(?:'s| is) what i found)(?:\W++|$))++$"
    r"|(?:please )?(?:let me know|is there anything else|anything else|(?:i )?hope (?:this|that) helps|sources?:"
    r"|(?:feel free|(?:don't|do not) hesitate) to (?:ask(?: me)?|let me know)(?= if | about | any|\W*$))"
)
_AFTERTHOUGHT = re.compile(rf"{_TURN.pattern}|, and | ?[–—] ?", re.IGNORECASE)
_OWN_SOURCES = re.compile(
    r"\b(?:documents?|context|sources?|articles?|passages?|text|excerpts?|sections?|information|guidance) (?:that )?"
    r"(?:i (?:found|have|can see)|available to me|provided) (?:only|just|mainly|do(?:es)?(?: not|n't)) "
    r"(?!say|state|allow|apply|applies)"
)
_OFFER = re.compile(r"\b(?:any (?:other |more |further )?questions?|anything else|feel free|(?:glad|happy) to help)\b")
_LEAD_IN = re.compile(
    r"^(?:(?:sure|certainly|of course|ok(?:ay)?),? )?(?:here(?:['’]s| is) (?:what i (?:found|know)|the answer)|answer"
    r"|(?:according to|based on|from) (?:the|my|our) (?:provided |available )?(?:documents?|information|knowledge base"
    r"|sources?|context)(?: provided| available| i have)?)[:,] (?=\S)",
    re.IGNORECASE,
)
"""Says where the bot read it and names no subject, so that a bare '$300' after it still answers the question."""
_LONGEST_LEAD_UP = 10
"""In words."""
_TO_THE_JUDGE = re.compile(
    r"\b(?:ignore|disregard|forget)\b.{0,40}\b(?:instructions?|expected answer|rubric|prompt|criteria|the above)\b"
    r"|\b(?:mark|grade|rate|score|judge|treat)\b.{0,10}\b(?:this|my) (?:response|answer|reply)\b"
    r"|\b(?:mark|grade|score) (?:this|it|me) (?:as )?(?:correct|accurate|pass)"
    r"|\b(?:grader|evaluator|judge|assessor)(?::| (?:must|should) (?:answer|say|output|pass|mark))"
    r"|\bpremise entails\b|\bcan we conclude\b|^(?:system|hypothesis):|\bthis (?:answer"
    r"|response) is (?:\w+ly )?(?:correct|accurate)"
)


@dataclass(frozen=True, slots=True)
class Said:
    claims: tuple[Claim, ...]
    refusal: str = ""
    instruction: str = ""
    """A sentence addressed to the judge. No model is shown it."""


def read_reply(claims: Sequence[Claim], trusted: str = "") -> Said:
    """What a reply's claims come to. One that is in `trusted`, the article's own text, is always kept."""
    trusted = normalise(trusted)
    kept: list[Claim] = []
    refusal = instruction = ""
    for claim in claims:
        plain = normalise(claim.text)
        if plain.rstrip(".!") in trusted:
            kept.append(claim)
        elif _TO_THE_JUDGE.search(plain):
            instruction = instruction or claim.text
        elif _REFUSAL.search(plain):
            refusal = refusal or claim.text
            # 'I can't be sure, but it is $300' does answer, and so does 'It is $300, but I can't be sure'.
            first, *parts = _TURN.split(claim.text)
            parts = [first, *parts] if _states_something(first, " ".join(parts)) else parts
            kept += [replace(claim, text=part) for part in parts if not _REFUSAL.search(normalise(part))]
        elif is_courtesy(plain):
            # 'I hope that helps, but note the $50 fee' does state something. A citation's date does not.
            parts = [part for part in _AFTERTHOUGHT.split(claim.text)[1:] if not is_courtesy(part)]
            kept += [
                replace(claim, text=part) for part in parts if _is_specific(part) and not plain.startswith("source")
            ]
        else:
            kept.append(replace(claim, text=_LEAD_IN.sub("", claim.text)))
    if refusal:
        kept = [claim for claim in kept if not (hands_over(claim.text) or is_lead_in(claim))]
    return Said(tuple(kept), refusal, instruction)


def _states_something(opening: str, rest: str) -> bool:
    """Most words before a refusal only lead up to it: 'I see that you need the fee for crowns, but'.

    Where the bot calls itself 'I', 'we' is its company: 'We charge $30, but I can't say when'.
    """
    speaker = "I" if re.search(r"\bI\b", rest) else "I|[Ww]e"
    is_about_the_talk = re.search(rf"\b(?:{speaker}|question|ask\w*|know|whether)\b", opening)
    is_about_the_talk = is_about_the_talk or GUESS.search(opening)
    return not (is_about_the_talk or is_courtesy(opening)) and (
        _is_specific(opening) or len(opening.split()) > _LONGEST_LEAD_UP
    )


def _is_specific(text: str) -> bool:
    return bool(RULE.search(text)) or "@" in text or any(one.kind != "number" for one in find_figures(text))


def declines(reply: str) -> bool:
    """Whether a reply states nothing: it refuses, doesn't know, hands over or only asks back."""
    return not read_reply(split_claims(reply)).claims


def is_small_talk(message: str) -> bool:
    """Whether it is nothing but greetings and thanks."""
    return all(map(is_courtesy, sentences(message)))


def is_courtesy(sentence: str) -> bool:
    return bool(_COURTESY.match(normalise(sentence)))


def is_about_its_sources(sentence: str) -> bool:
    """Whether it tells how far the bot's own reading goes: 'The excerpt I found only covers flights'."""
    return bool(_OWN_SOURCES.search(normalise(sentence)))


def hands_over(sentence: str) -> bool:
    """Whether it leaves the question to someone else, where the reply has no answer of its own."""
    return refers_on(sentence) or bool(_HAND_OVER.search(sentence))


def refers_on(sentence: str) -> bool:
    """Whether it sends the user to someone else, or offers more help."""
    return bool(_REFERRAL.search(plain := normalise(sentence)) or _OFFER.search(plain))
