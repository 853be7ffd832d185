"""What a colleague's message is for, as far as its words alone tell."""

import re
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

_GREETING = re.compile(
    r"""(?: (?: h(?:i|ey|ello) | (?:good\ )?(?:morning|afternoon|evening|night) | thanks?(?:\ you)?
              | a\ lot | thx | cheers | bye | see\ you
              | there | all | team | everyone | lol | haha ) \b [\s,.!]*
            | [\U0001f300-\U0001faff\u2764\ufe0f] \s* )+""",
    re.I | re.X,
)
_REQUEST = re.compile(r"\b(?:please|pls|plz|(?:can|could|would|will) you|need you to|let me know)\b", re.I)
_QUESTION = re.compile(
    r"[?？؟]|^(?:who|what|when|where|why|how|which|is|are|do|does|did|can|could|should|any)\b", re.I | re.M
)
_DEADLINE = re.compile(
    r"""\b(?: deadlines? | eta | due(?!\ to) | timeline | estimate | how\ (?:long|soon) | by\ when
      | when\ (?:will|can|could|would|do|does|is|are|should) | when['\u2019]?(?:s|ll)
      | (?:idea|know|me|us|say)\ when | (?:release|delivery|launch|target|ship)\ date
      | (?:by|before|until)\ (?:the\ )?
        (?:today|tonight|tomorrow|noon|eod|eow|cob|end\ of|next|\d+\w*
          | (?:mon|tues|wednes|thurs|fri|satur|sun)day)
      | (?:done|ready|finish(?:ed)?|ship|deliver)\ (?:\w+\ )?(?:today|tomorrow|this|next|on) )\b""",
    re.I | re.X,
)
_URGENT = re.compile(r"\b(?:urgent(?:ly)?|asap|outage|blocker|blocked|critical|is down)\b", re.I)
_FAULT = re.compile(
    r"""\b(?: (?<!\bno\ ) (?: outage | incident | regression | bugs? | \w*(?:errors?|exceptions?)(?!\ handl) )
      | broke(?:n)? | crash(?:es|ed|ing)? | fail(?:s|ed|ing|ure) | unreachable | tim(?:es|ing)\ out
      | (?:is|are|went|['\u2019]s|still|prod|production|site|server)\ down
      | (?:not|stopped)\ (?:work|load|respond)ing
      | (?:do|does|is|are)(?:n['\u2019]?t|\ not)\ (?:work|load)(?:ing)?
      | (?:can['\u2019]?t|cannot|unable\ to)\ (?:log|sign)\ ?in )\b""",
    re.I | re.X,
)
_MENDED = re.compile(r"\b(?:fixed|resolved|is over|no longer|back up)\b", re.I)
_UNMENDED = re.compile(r"\b(?:still|again|but)\b|(?:\bnot|n['\u2019]t)(?: \w+)? (?:fixed|resolved)\b", re.I)
_ENGLISH = re.compile(
    r"\b(?:the|is|are|has|have|and|this|that|you|it|with|ok|okay|yes|sure|done)\b|\A[\W\d]*\Z", re.I
)


class MessageReading(BaseModel):
    intent: Literal["social", "fyi", "question", "request"]
    expects_reply: bool = True
    priority: Literal["low", "normal", "high"] = "normal"
    about_deadline: bool = False
    reports_fault: bool = False

    @property
    def asks(self) -> bool:
        return self.intent in ("question", "request")


def is_greeting(text: str) -> bool:
    """Whether it holds a greeting and nothing else."""
    return len(text) <= 60 and bool(_GREETING.fullmatch(text))


def rules_can_read(text: str) -> bool:
    """The rules know only English."""
    return bool(_ENGLISH.search(text))


def read_by_rules(text: str, deadline_words: Sequence[str]) -> MessageReading:
    if is_greeting(text):
        return MessageReading(intent="social")
    priority: Literal["normal", "high"] = "high" if _URGENT.search(text) else "normal"
    is_question = _QUESTION.search(text)
    reports_fault = bool(_FAULT.search(text) and (not _MENDED.search(text) or _UNMENDED.search(text)))
    # Whoever reports a fault wants it mended, though they may not ask.
    is_request = _REQUEST.search(text) or (reports_fault and not is_question)
    if not (is_request or is_question):
        return MessageReading(intent="fyi", expects_reply=False, priority=priority)
    return MessageReading(
        intent="request" if is_request else "question",
        priority=priority,
        reports_fault=reports_fault,
        about_deadline=bool(_DEADLINE.search(text))
        or any(word.casefold() in text.casefold() for word in deadline_words),
    )
