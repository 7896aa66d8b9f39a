"""The words that make a sentence a rule, or at least something that a reader acts on."""

import re
from itertools import pairwise

from kbcheck.domain.facts import FactKind
from kbcheck.text.words import AUXILIARIES, SUBORDINATORS, is_past_verb, lemmas, opens_with_command

_FOREIGN = (
    r"\b(?:muss|müssen|darf|dürfen|verboten|erforderlich|anspruch|doit|doivent|devez|interdite?s?|obligatoires?"
    r"|deber?[áà]?n?|prohibid[oa]s?|obligatori[oa]s?|derecho a|devem?|devono|vietat[oa]|proibid[oa]"
    r"|moet|moeten|mogen|måste|musi|должны|должен|nicht|kein\w*|não|niet|pas)\b"
    r"|なければならない|ならない|できない|しない|必须|不得|해야"
)
_BINDING = (
    r"cannot|\w+n['’ ]t|never|must|shall|ha(?:ve|s) to|needs? to|require[sd]?|mandatory|optional|(?:in)?eligible"
    r"|entitled|qualif(?:y|ies)|cover(?:s|ed)?|exclude[sd]?|(?:offers?|provides?|includes?) coverage"
    r"|allowed(?! amount)|permitted|prohibited|forbidden|(?:agree|undertake)s? to|reimburse[sd]?"
)
BINDING = re.compile(rf"\b(?:{_BINDING}|(?:may|should|will|do|does) not)\b|{_FOREIGN}", re.IGNORECASE)
"""An obligation, a ban or an entitlement: what costs a reader most when a bot turns it round."""
RULE = re.compile(
    rf"\b(?:{_BINDING}|not(?! only| limited to)|no(?=\s[^\W\d])|only(?<!not only)|responsible for|approves?"
    rf"|(?:approved|authori[sz]ed|signed) by|(?:un)?paid|taxable)\b|{_FOREIGN}",
    re.IGNORECASE,
)
"""Those, and any denial or restriction, and who does what."""
STATEMENT = re.compile(
    r"\b(?:can|may|will|should|needs?|include[sd]?|available|appl(?:y|ies)|kann|können|peut|peuvent|pouvez|puede[ns]?"
    r"|podrán?|podem?|può|possono|kunnen|kunt)\b|できる|とする|可以",
    re.IGNORECASE,
)
"""What is possible, advised or going to happen."""
ROLE = re.compile(
    r"\b(?:manager|supervisor|officer?|official|team|department|director|hr|lead|committee|coordinator|employer|desk"
    r"|head|board|agency|agencies|administrator|admin|owner|secretary|provider|doctor|physician)s?\b",
    re.IGNORECASE,
)
"""Someone who has duties."""
YES_OR_NO = re.compile(r"(?:A\d*[:.] )?(?:yes|no|ja|nein|oui|non|sí|はい|いいえ)\s*(?:[,.!;:、。–—]|$)", re.IGNORECASE)
"""Opens the answer to a closed question."""
BULLET = re.compile(r"^[^\w§$€£¿]*(?:\(?(?:\d{1,2}(?:\.\d+)*|[A-Za-z]|[ivx]+)[.)] |\d+(?:\.\d+)+ (?=[A-Z]))?")
EITHER_WAY = re.compile(r"\b(?:or not|o no|ou non|ou não) ?(?:\([^()]*\))?\?|\btell me whether\b|それとも")
"""Marks a question that offers both ways, and so holds the words of its answer without giving it away."""
TELLS_THE_READER = re.compile(r"(?:\bYou|, you) (?:can|may|must|will)\b")
"""Opens a main clause, also where a page has run a link's text into the sentence."""
ASKS_FOR_THE_RULE = "What is the rule?"
"""Follows a question that a bare yes or no would answer."""

_INNER_CLAUSE = re.compile(rf"\b(?:{'|'.join(SUBORDINATORS - {'before', 'after', 'since'})}|sure|ensure)\b", re.I)
_ANNOUNCING = re.compile(r"^.{0,70}?\b(?:note|noting|remember|know|aware|mind|understand|means) that\b")
_COMMENT = re.compile(
    r"\b(?:important|essential|best|great|good idea|helpful|committed|proud|strives?|informed|easier|assured"
    r"|(?:can|will|may)(?: also)? (?:help|ensure|make sure|be sure)|(?:be|become) (?:aware|familiar)|understand\w*)\b"
    r"|^(?:(?:This|That|These|Those) (?:is|are|will|can|may|could|should|way|\w+s (?!are|can|may|will))|It|They|Here"
    r"|By \w+ing|I)\b|!$"
)
"""It praises, encourages or remarks on the sentence before, and says nothing that could be asked by itself."""
_OPENS_CLOSED = re.compile(rf"(?:^|[,:] )(?:{'|'.join(AUXILIARIES)}|has|have) [^,]*$", re.IGNORECASE)
_LEAVES_OPEN = re.compile(
    r"(?:^|[,:] |\band )(?:\w+ )?(?:what|which|who|when|where|why|how)\b(?! (?:i|you|my|the|an?)\b)|\? ", re.I
)
_CHOICE = re.compile(r"\bor (?:\S+ ){0,3}\S+\?")


def is_closed(question: str) -> bool:
    """Whether a bare yes or no answers an English question."""
    leaves_open = (_LEAVES_OPEN, _CHOICE, EITHER_WAY)
    return bool(_OPENS_CLOSED.search(question)) and not any(pattern.search(question) for pattern in leaves_open)


def is_duty(lead: str, item: str) -> bool:
    """'Approves the budget', in a list under 'The finance director:'."""
    verb = item.partition(" ")[0].lower()
    names_a_role = lead.endswith(":") and 0 < len(lead[:-1].split()) <= 7 and ROLE.fullmatch(lead[:-1].split()[-1])
    return bool(names_a_role) and (opens_with_command(item) or (verb.endswith("s") and lemmas(verb).keys() == {"VERB"}))


def rule_or_statement(sentence: str, *, is_whole: bool) -> tuple[FactKind, int, int] | None:
    """Which of the two a sentence makes, with the span of the word that shows it.

    'Scans are covered' is a rule, but 'Ask whether scans are covered' is only a statement.
    """
    if re.match(r"(?:\w+ \w+, w|W)e (?:are (?:proud|pleased|happy)|hope|want|believe|encourage) ", sentence):
        return None
    start = announcing.end() if (announcing := _ANNOUNCING.match(sentence)) else 0
    cues = list(RULE.finditer(sentence))
    for cue in cues:
        own_clause = re.split(r"[;:] |, (?!which|who)| but ", sentence[start : cue.start()])[-1]
        inner = _INNER_CLAUSE.split(own_clause)
        # In 'scans that are ordered late are not covered', the second verb is the main one again.
        if len(inner) == 1 or sum(word in AUXILIARIES for word in f"{inner[-1]} {cue[0]}".split()) > 1:
            return "rule", *cue.span()
    own = BULLET.sub("", sentence[start:])
    modal = STATEMENT.search(own)
    if _COMMENT.search(own[: modal.end() + 20] if modal else own) or not (
        is_whole or re.search(r"\b[Yy]ou (?:can|may)\b", own)
    ):
        return None
    if (opens_with_command(own) or own.lower().startswith("please ")) and not TELLS_THE_READER.search(own):
        # Advice with no occasion or purpose, such as 'Ask questions', answers no question.
        return (
            ("statement", 0, 1)
            if re.search(r"\w (?:to (?!ensure)\w+ (?:the|an?|your)|before|after|if you) ", own)
            else None
        )
    if found := STATEMENT.search(sentence) or next(iter(cues), None):
        return "statement", *found.span()
    return ("statement", 0, 1) if _is_specific(own) else None


def _is_specific(sentence: str) -> bool:
    """A plain statement that holds a condition or a definition, or says how something is done or by whom."""
    words = re.findall(r"[^\W\d][\w-]*", sentence)
    if {"was", "were"}.intersection(words) or len(words) < 4:
        return False
    if words[0] == "To" or {"if", "when", "unless", "before", "after", "until"}.intersection(map(str.lower, words)):
        return True
    is_passive = any(one in ("is", "are") and is_past_verb(two) for one, two in pairwise(words))
    is_passive = is_passive and not {"by", "via", "through", "at", "on", "from"}.isdisjoint(words)
    does = any(ROLE.fullmatch(one) and "VERB" in lemmas(two) and two.endswith("s") for one, two in pairwise(words))
    return is_passive or does or "means" in words
