"""Holds a model's reply against what its turn really did, so that the owner never trusts a false "done"."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from assistant.actions import PastCall
from assistant.turn import Turn
from services.markdown import literal, shorten
from services.yaml_file import read_yaml

NOTHING_DONE = "Nothing was saved or set."
NOT_YET = "Nothing has been done yet: it waits for your tap."
CAUSE_CHARACTERS = 300
_SENTENCE = re.compile(r"(?:[^.!?。！？\n]|[.!?](?=\w))+[.!?。！？]*")
_RECEIPT_MARK = re.compile(r"^[ \t>*_]*[📝⏰📋🧠🔐↩✅🗑✏💬✉💊🍽🧪⏳📅]\ufe0f?[ \t]*", re.MULTILINE)
_TICK_OR_DAY = re.compile("[✅📅]")
_OF_A_FILE = re.compile(
    r"chart|graph|file|export|\bsent|creat|gesendet|erstellt|wysła|envi|envoy", re.IGNORECASE
)
_SYSTEM_LINE = re.compile(
    r"^\[(?:\w+ \d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]*|Receipt sent\.|Perhaps relevant.*|Told the owner.*)\]\s*",
    re.MULTILINE,
)
_NOT_A_CLAIM = re.compile(
    r"\b(?:not|nothing|no(?= \w+ (?:is|was|has|have)\b)|never|if|once|whenever"
    r"|nicht|nichts|kein\w*|nie|pas|non|não|не)\b|n't\b",
    re.IGNORECASE,
)


class Subject(BaseModel):
    words: str
    tools: str
    denial: str


class Wordings(BaseModel):
    done: list[str]
    opening: list[str]
    subjects: list[Subject]
    requests: list[str]


@cache
def _wordings() -> Wordings:
    return read_yaml(Path(__file__).with_name("claims.yaml"), Wordings)


@cache
def _claim() -> re.Pattern[str]:
    opening = rf"(?:^\W*(?:\w+(?: it)?[,:] +)?|[—–] *)(?:{'|'.join(_wordings().opening)})"
    return re.compile("|".join([*_wordings().done, opening]), re.IGNORECASE)


def _is_claim(sentence: str) -> bool:
    sentence = sentence.replace("’", "'").replace("*", "").strip()
    if not (found := _claim().search(sentence)):
        return False
    # "I've set it, so you don't forget" is a claim, and "I have not set it" is none.
    clause = re.split(r"[,;—–]", sentence[: found.end()])[-1]
    return not _NOT_A_CLAIM.search(clause) and not re.fullmatch(r"[^,;—–]*[?？]", sentence[found.end() :])


def _claims(reply: str) -> list[str]:
    return [sentence for sentence in _SENTENCE.findall(reply) if _is_claim(sentence)]


def without_forgeries(reply: str) -> str:
    """Without what only code may write: receipts, and the system's lines in brackets."""

    def unmarked(line: str) -> str:
        if not (mark := _RECEIPT_MARK.match(line)):
            return line
        rest = line[mark.end() :]
        if (first := _SENTENCE.match(rest)) and _is_claim(first[0]):
            return rest[first.end() :].lstrip()
        return line if _TICK_OR_DAY.search(mark[0]) else line[: mark.start()] + rest

    return "\n".join(map(unmarked, _SYSTEM_LINE.sub("", reply).split("\n"))).strip()


def corrections(reply: str, turn: Turn, calls: Sequence[PastCall]) -> list[str]:
    """What code has to add to the reply, as plain sentences."""
    if turn.failures:
        failed = (
            f"{each.activity} failed. {shorten(each.cause, CAUSE_CHARACTERS)}" for each in turn.failures
        )
        return list(dict.fromkeys(failed))
    done = [call.tool for call in calls if call.state in ("done", "counting", "undone")]
    waiting = any(call.state == "waiting" for call in calls)
    claims = [claim for claim in _claims(reply) if not (turn.files_sent and _OF_A_FILE.search(claim))]
    denials = [
        subject.denial
        for subject in _wordings().subjects
        if any(re.search(subject.words, claim, re.IGNORECASE) for claim in claims)
        and not any(re.search(subject.tools, name) for name in done)
    ]
    if waiting:
        return [NOT_YET] if claims and not done else denials
    if done:
        return denials
    asks_back = reply.rstrip().endswith(("?", "？")) and len(_SENTENCE.findall(reply)) <= 2
    if claims or (_asks_to_keep(turn.owner_messages) and not asks_back):
        return [" ".join([NOTHING_DONE, *(denial for denial in denials if "sent" in denial)])]
    return []


def _asks_to_keep(messages: Iterable[str]) -> bool:
    request = rf"\W*(?:{'|'.join(_wordings().requests)})"
    sentences = (sentence for text in messages for sentence in _SENTENCE.findall(text.replace("’", "'")))
    return any(re.match(request, sentence, re.IGNORECASE) for sentence in sentences)


def with_corrections(reply: str, lines: Iterable[str]) -> str:
    return "\n\n".join(filter(None, [reply, *(f"⚠️ {literal(line)}" for line in lines)]))


def tells_something(message: str) -> bool:
    """Whether it is more than a greeting or a question, and so may be worth keeping."""
    told = "".join(part for part in _SENTENCE.findall(message) if not part.endswith(("?", "？"))).strip()
    return len(told.encode(errors="replace")) >= 8
