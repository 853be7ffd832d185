"""Drops the words that only ask for a reminder, such as "could you remind me" and "thanks"."""

import re

from services.reminders.sentence import Run, Sentence

_PLEASE = r"(?:please|pls|plz)"
_REQUEST = (
    rf"(?:(?:hey|hi|ok|okay|oh|also)\b,? )?(?:(?:can|could|would|will) (?:you|u) )?(?:{_PLEASE},? )?"
    r"(?:(?:remind|ping|nudge) me\b|me\b(?! and| &| time)|(?:set|add|create) (?:me )?a reminder(?: for)?"
    r"|reminder(?: for|(?=:| to ))"
    rf"|(?:don['’]?t|do not) (?:let me )?forget(?= to )|remember(?= to ))[,:]?(?: {_PLEASE}\b,?)?"
)
_OPENING = re.compile(rf"(?i)(?:(?P<request>{_REQUEST})|{_PLEASE}\b,?)(?: |$)")
_CLOSING = re.compile(rf"(?i)(?:(?<!\bsay),? {_PLEASE}|[,.!?] (?:thanks|thank you|thx|ty)| thx)[.!? ]*$")
_LATE_REQUEST = re.compile(
    rf"(?i)(?<=\S)([,.;]?)(?: [-–—]| so)? (?:(?:can|could|would|will) (?:you|u) )?(?:{_PLEASE} )?"
    rf"remind me(?: (?:about|of) (?:it|this|that))?(?:,? {_PLEASE})?[.!?]*$"
)
_ASKS_ANOTHER = re.compile(
    r"(?i)(?:\b(?:to|should|must|can|could|will|would|ll|and|that|which|they|not)"
    r"|\b(?:have|make|let)(?: \w+){1,2})$"
)
_THANKS = re.compile(r"(?i)(?<=\w),? (?:many )?(?:thanks|thank you|cheers)[.!]*$")
_GIVES_THANKS = re.compile(
    r"(?i)\b(?:say|saying|tell|send|write|give|text|e?mail|message|reply|post|owe|watch|practi[cs]e)\b"
    r"|\b(?:an?|the|my|our|of|for|with|to|at|big|no) (?:thank|cheers)"
)


def without_courtesy(typed: str) -> tuple[str, bool]:
    """What stands between the opening and the closing words, and whether it opened with a request."""
    opening = _OPENING.match(typed)
    return _CLOSING.sub("", typed[opening.end() if opening else 0 :]), bool(opening and opening["request"])


def without_request(text: str) -> str:
    """As at the end of "call mum, remind me", but not of "ask Bob to remind me"."""
    found = _LATE_REQUEST.search(text)
    return text[: found.start()] if found and not _ASKS_ANOTHER.search(text[: found.end(1)]) else text


def bare_text(sentence: Sentence, rest: str, chosen: Run) -> str:
    """Without the words that only ask for a reminder or join its text to its time."""
    text, asked = re.sub(r"^(?:[\s,.:;–—]+(?!\w)|[\s,:;]+|-\s)+", "", rest), sentence.asked
    if opening := _OPENING.match(text):
        text, asked = text[opening.end() :], asked or bool(opening["request"])
    if asked or (chosen and chosen[0].start == 0) or text.startswith("to "):
        text = re.sub(rf"(?i)^(?:to(?! do list| dos?$){'|about|that|of' * asked}) ", "", text)
    text = without_request(text if _GIVES_THANKS.search(text) else _THANKS.sub("", text))
    ends_with_time = chosen and not sentence.typed[chosen[-1].end :].strip(" .!?)")
    return (re.sub(r"(?:[\s,:;.!?]|\s[-–—])+$", "", text) if ends_with_time else text).strip()
