"""Checks a model's reply against what its turn really did, so that the owner never trusts a false "done"."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from assistant.actions import PastCall
from assistant.cues import KEEP_THIS, LEAD_IN, NOT_SO, OFFER, POLITE_REQUEST, QUESTION_START, SENTENCE
from assistant.turn import Turn
from services.core import literal, shorten
from services.core.inbox import Received
from services.core.matching import share_found
from services.core.yaml_file import read_yaml

NOTHING_DONE = "Nothing was saved or set."
NOTHING_NEW = "Nothing new was saved or set."
NOT_YET = "That has not been done yet: it waits for your tap."
CAUSE_CHARACTERS, LONG_QUESTION = 300, 100
USED_SHARE = 0.2
_RECEIPT_MARK = re.compile(r"^[ \t>*_]*[📝⏰📋🧠🔐↩✅🗑✏💬✉💊🍽🧪⏳📅]\ufe0f?[ \t]*", re.MULTILINE)
_TICK_OR_DAY = re.compile("[✅📅]")
_OF_A_FILE = re.compile(
    r"chart|graph|file|export|\bsent|creat|gesendet|erstellt|wysła|envi|envoy", re.IGNORECASE
)
_WHAT_IT_WAS_ABOUT = re.compile(r" (?:that|about|how) (?!(?:to|in|on|as|for)\b)(?=\w+ \w).*", re.IGNORECASE)
_SYSTEM_LINE = re.compile(
    r"^\[(?:\w+ \d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]*|Receipt sent\.|Perhaps relevant.*|Told the owner.*)\]\s*",
    re.MULTILINE,
)


class Subject(BaseModel):
    words: str
    request: str = r"(?!)"
    tools: str
    denial: str


class ClaimPatterns(BaseModel):
    claims: list[str]
    states: list[str]
    openings: list[str]
    subjects: list[Subject]


@cache
def _wordings() -> ClaimPatterns:
    return read_yaml(Path(__file__).with_name("claims.yaml"), ClaimPatterns)


@cache
def _claim(with_states: bool) -> re.Pattern[str]:
    wordings = _wordings()
    opening = rf"(?:^\W*(?:\w+(?: it)?[,:] +)?|[—–] *)(?:{'|'.join(wordings.openings)})"
    return re.compile("|".join(wordings.claims + [*wordings.states, opening] * with_states), re.IGNORECASE)


def _sentences(text: str) -> list[str]:
    return [part.strip() for part in SENTENCE.findall(text.replace("’", "'").replace("*", ""))]


def _is_claim(sentence: str, with_states: bool = True) -> bool:
    if not (found := _claim(with_states).search(sentence)):
        return False
    if OFFER.search(sentence[: found.end()]):
        return False
    # "I've set it, so you don't forget" is a claim, and "I have not set it" is none.
    clause = re.split(r"[,;—–]", sentence[: found.end()])[-1]
    return not NOT_SO.search(clause) and not re.fullmatch(r"[^,;—–]*[?？]", sentence[found.end() :])


def without_fake_receipts(reply: str) -> str:
    """The reply without what only code may write: receipt marks, and system lines in brackets."""

    def unmarked(line: str) -> str:
        if not (mark := _RECEIPT_MARK.match(line)):
            return line
        rest = line[mark.end() :]
        if "📝" in mark[0] and (first := SENTENCE.match(rest)) and _is_claim(first[0].strip()):
            return rest[first.end() :].lstrip()
        return line if _TICK_OR_DAY.search(mark[0]) and "\n" in reply else line[: mark.start()] + rest

    return "\n".join(map(unmarked, _SYSTEM_LINE.sub("", reply).split("\n"))).strip()


def corrections(reply: str, turn: Turn, calls: Sequence[PastCall]) -> list[str]:
    """What code has to add to the reply, as plain sentences."""
    said, asked = _sentences(reply), [part for text in turn.owner_messages for part in _sentences(text)]
    asks_back = len(said) <= 2 and reply.rstrip().endswith(("?", "？"))
    requests = [] if asks_back else asked
    wants_action = _holds(requests, "|".join([KEEP_THIS, *(s.request for s in _wordings().subjects)]))
    only_asks = bool(asked) and all(s.endswith(("?", "？")) and not POLITE_REQUEST.search(s) for s in asked)
    reports = (only_asks or turn.has_looked_up) and not wants_action
    claims = [sentence for sentence in said if _is_claim(sentence, with_states=not reports)]
    claims = [claim for claim in claims if not (turn.files_sent and _OF_A_FILE.search(claim))]

    failed = [f"{each.activity} failed. {_for_owner(each.cause)}".strip() for each in turn.failures]
    done = [call.tool for call in calls if call.state in ("done", "counting", "undone")]
    waiting = [call.tool for call in calls if call.state == "waiting"]
    spoken_for = " ".join([*done, *waiting, *(failure.tool for failure in turn.failures)])
    about = "\n".join(_WHAT_IT_WAS_ABOUT.sub("", claim) for claim in claims)
    claimed = [s for s in _wordings().subjects if re.search(s.words, about, re.IGNORECASE)]
    wanted = [s for s in _wordings().subjects if s in claimed or _holds(requests, s.request)]
    denials = [s.denial for s in wanted if not re.search(s.tools, spoken_for)]
    if not spoken_for:
        nothing = NOTHING_NEW if reports else NOTHING_DONE
        sending = [denial for denial in denials if "sent" in denial]
        return [" ".join([nothing, *sending])] if claims or wants_action else []
    too_early = any(re.search(s.tools, " ".join(waiting)) for s in claimed) or (
        waiting and claims and not done
    )
    return [*dict.fromkeys(failed), *denials, *[NOT_YET] * bool(too_early)]


def _for_owner(cause: str) -> str:
    """Without the advice after it that names a tool's arguments, which only the model can follow."""
    first, *rest = SENTENCE.findall(cause) or [""]
    return shorten("".join([first, *(part for part in rest if "`" not in part)]).strip(), CAUSE_CHARACTERS)


def _holds(sentences: Iterable[str], request: str) -> bool:
    return any(re.match(f"{LEAD_IN}(?:{request})", sentence, re.IGNORECASE) for sentence in sentences)


def with_corrections(reply: str, lines: Iterable[str]) -> str:
    return "\n\n".join(filter(None, [reply, *(f"⚠️ {literal(line)}" for line in lines)]))


def unrecorded(messages: list[Received], turn: Turn, calls: Sequence[PastCall]) -> list[Received]:
    """The messages that state something which no action of the turn has recorded."""
    if turn.files_sent or (calls and len(messages) == 1):
        return []
    arguments = "\n".join(call.arguments for call in calls)
    telling = [received for received in messages if _tells_something(received.message.text, turn)]
    return [received for received in telling if share_found(received.message.text, arguments) < USED_SHARE]


def _tells_something(message: str, turn: Turn) -> bool:
    """Whether it is more than a greeting or a question. "Slept badly, what now?" is."""
    told = "".join(
        re.sub(r"[^,;:，—–]*[?？]+$", "", s) if len(s) < LONG_QUESTION else s
        for s in _sentences(message)
        if not (turn.has_looked_up and len(s) < LONG_QUESTION and QUESTION_START.match(s))
    )
    return len(told.encode(errors="replace")) >= 8
