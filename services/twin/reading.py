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
    r"""\b(?: outage | broken | crash(?:es|ed|ing) | fail(?:s|ing) | (?:is|are|went)\ down
      | (?:not|stopped)\ working | (?:do|does|is|are)(?:n['\u2019]?t|\ not)\ work(?:ing)? )\b""",
    re.I | re.X,
)
_MENDED = re.compile(r"(?<!not )(?<!n't )\b(?:fixed|resolved|is over|no longer|back up)\b", re.I)


class MessageReading(BaseModel):
    intent: Literal["social", "fyi", "question", "request"]
    expects_reply: bool = True
    priority: Literal["low", "normal", "high"] = "normal"
    about_deadline: bool = False

    @property
    def asks(self) -> bool:
        return self.intent in ("question", "request")


def is_greeting(text: str) -> bool:
    """Whether it holds a greeting and nothing else."""
    return len(text) <= 60 and bool(_GREETING.fullmatch(text))


def read_by_rules(text: str, deadline_words: Sequence[str]) -> MessageReading:
    if is_greeting(text):
        return MessageReading(intent="social")
    priority: Literal["normal", "high"] = "high" if _URGENT.search(text) else "normal"
    is_question = _QUESTION.search(text)
    # Whoever reports a fault wants it mended, though they may not ask.
    reports_fault = _FAULT.search(text) and not (is_question or _MENDED.search(text))
    is_request = _REQUEST.search(text) or reports_fault
    if not (is_request or is_question):
        return MessageReading(intent="fyi", expects_reply=False, priority=priority)
    return MessageReading(
        intent="request" if is_request else "question",
        priority=priority,
        about_deadline=bool(_DEADLINE.search(text))
        or any(word.casefold() in text.casefold() for word in deadline_words),
    )
