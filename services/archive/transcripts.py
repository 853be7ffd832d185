"""A conversation written out as Markdown or plain text, with a label before each message."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import pairwise
from pathlib import PurePath

from services.archive.store import ArchivedChat, ArchivedMessage
from services.core import short_hash
from services.vault.note import parse_note

_OWNER = "user|human|you|me|prompt"
_ASSISTANT = "assistant|chatgpt|gpt|claude|gemini|grok|copilot|ai|bot|response"
_TIME = r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d[\d:.Z+]{0,20})?"
_LANDMARK = re.compile(
    rf"""^(?:(?P<fence>`{{3,}}+(?![^\n]*`)|~{{3,}}+)|(?P<heading>\#{{1,6}}[ ])?[^\w\s>|-]{{0,6}}[ ]?
    (?:(?P<before>{_TIME})\]?[ ][*_]{{0,2}})?
    (?:(?P<owner>{_OWNER})|{_ASSISTANT})(?:[ ]said)?[*_]{{0,2}}
    (?:[ ]+[-—–(\[*_ ]{{0,4}}(?P<after>{_TIME})[)\]*_]{{0,3}})?
    (?::(?:\*\*|__)?|(?(heading)|(?<=[*_)\]]))[ \t]*$))""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
# All that may stand above the first message: a title, rules, and short lines such as "Date: ...".
_PREAMBLE = re.compile(r"(?:\s*+(?:\#[ ].*+|[-*_=]{3,}+|[^\n:#.]{1,24}:[^\n]{1,120}+)){0,12}+\s*+")
_SHORT_OPENING = 200


def _labels(text: str) -> Iterator[re.Match[str]]:
    fence, fenced = "", list[re.Match[str]]()
    for mark in _LANDMARK.finditer(text):
        if mark["fence"]:
            if mark["fence"].startswith(fence):
                fence, fenced = "" if fence else mark["fence"], []
        elif fence:
            fenced.append(mark)
        else:
            yield mark
    yield from fenced  # A block that is never closed, as in an answer that was cut short, hides nothing.


def _tidied(text: str) -> tuple[str, str]:
    """The frontmatter, and the rest."""
    note = parse_note(text.replace("\r\n", "\n").replace("\r", "\n"))
    return note.yaml, note.body


def is_transcript(head: str) -> bool:
    """It must open with the talk. A document that quotes a dialogue, or has a heading "User", does not."""
    text = _tidied(head)[1]
    labels = list(_labels(text))
    if not labels or not _PREAMBLE.fullmatch(text, 0, labels[0].start()):
        return False
    turns = sum(bool(one["owner"]) != bool(two["owner"]) for one, two in pairwise(labels))
    if turns == 1 and (heading := labels[0]["heading"]):
        return len(re.findall(f"^{heading}", text[labels[0].start() :], re.MULTILINE)) == len(labels)
    return turns > 0


def read_transcript(name: str, whole: str) -> ArchivedChat:
    frontmatter, text = _tidied(whole)
    labels = list(_labels(text))
    preamble = f"{frontmatter}\n{text[: labels[0].start()]}"
    heading = re.search(r"^(?:#|title:) +(.+)", preamble, re.MULTILINE)
    title = heading[1].strip("\"' ") if heading else PurePath(name).stem
    at, messages = _time_in(f"{preamble} {name}"), []
    for label, end in zip(labels, [*(label.start() for label in labels[1:]), len(text)], strict=True):
        at = _time_in(label["before"] or label["after"] or "") or at
        lines = [line.rstrip() for line in text[label.end() : end].split("\n")]
        if said := "\n".join(lines).strip().removesuffix("\n---").strip():
            messages.append(ArchivedMessage(bool(label["owner"]), said, at))
    # Known by how it opens, so that it can be renamed or grow. A mere greeting needs the title too.
    opening = " ".join(said.text for said in messages[:2])
    key = opening if len(opening) > _SHORT_OPENING else f"{title} {opening}"
    return ArchivedChat(f"transcript:{short_hash(key)}", "Transcript", title, messages)


def _time_in(text: str) -> datetime | None:
    for written in re.findall(_TIME, text):
        with suppress(ValueError):
            return datetime.fromisoformat(written)
    return None
