"""Fitting many days' notes into a number of characters."""

import re
from collections.abc import Callable, Sequence
from datetime import date

from services.core import weekday_name
from services.vault.daily_notes import Note
from services.vault.note import parse_note

_MIN_DAY_CHARACTERS = 100
_MIN_PARAGRAPH_CHARACTERS = 60
_WIDGET = re.compile(r"^```(?:meta-bind|dataview|tasks|query|button|base).*?^```", re.DOTALL | re.MULTILINE)
_FURNITURE = re.compile(r"[\s>]*(?:#{1,6} .*|[-*_]{3,}|[-*] \[ \].*|\[![\w-]+\].*|!\[\[.*\]\]|<<.*>>)?\s*")


def heading(day: date) -> str:
    return f"### {day} {weekday_name(day, short=True)}"


def excerpts(notes: Sequence[Note], blank_note: Callable[[date], str], budget: int) -> tuple[str, int]:
    """The shortened notes, and how many of them there was room for."""
    shown = spread(notes, budget // _MIN_DAY_CHARACTERS)
    own = [_without_template(note.text, blank_note(note.day)) for note in shown]
    room = budget - sum(len(heading(note.day)) + 3 for note in shown)
    # Whatever can go without losing a sentence goes before any sentence is cut.
    texts = own if sum(map(len, own)) <= room else [_without_furniture(text) for text in own]
    texts = _share(texts, room, _shorten_day)
    days = (f"{heading(note.day)}\n{text}" for note, text in zip(shown, texts, strict=True))
    return "\n\n".join(days), len(shown)


def _without_template(text: str, template: str) -> str:
    blank = {line.strip() for line in template.splitlines()} - {"", "---", "```"}
    head, entries = _split(text.replace("\r\n", "\n"))
    return _close_gaps("\n".join(line for line in head.split("\n") if line.strip() not in blank) + entries)


def _without_furniture(text: str) -> str:
    head, entries = _split(text)
    lines = _WIDGET.sub("", parse_note(head).body).split("\n")
    kept = "\n".join("" if _FURNITURE.fullmatch(line) else line for line in lines)
    return _close_gaps(kept + entries) or text


def _split(text: str) -> tuple[str, str]:
    """What stands before the first timed entry, and the rest, none of which is a template's."""
    start = next((entry.start for entry in parse_note(text).entries if entry.time), len(text))
    return text[:start], text[start:]


def _close_gaps(text: str) -> str:
    return re.sub(r"\n\s*\n", "\n\n", text).strip()


def _shorten_day(text: str, size: int) -> str:
    """Every paragraph keeps its beginning, and with it its time and its label."""
    paragraphs = text.split("\n\n")
    kept = spread(paragraphs, max(1, size // _MIN_PARAGRAPH_CHARACTERS))
    gap = "\n" if len(kept) == len(paragraphs) else "\n…\n"
    return gap.join(_share(kept, size - len(gap) * (len(kept) - 1), _clip))


def _clip(text: str, size: int) -> str:
    return text[: size - 1].rstrip() + "…" if size > 0 else ""


def _share(texts: Sequence[str], room: int, shorten: Callable[[str, int], str]) -> list[str]:
    """Equal shares; what a short text does not need goes to the longer ones."""
    fitted = list(texts)
    for done, index in enumerate(sorted(range(len(texts)), key=lambda index: len(texts[index]))):
        share = room // (len(texts) - done)
        if len(texts[index]) > share:
            fitted[index] = shorten(texts[index], share)
        room -= len(fitted[index])
    return fitted


def spread[T](items: Sequence[T], count: int) -> Sequence[T]:
    """At most that many, evenly spaced, and always the last."""
    if len(items) <= count:
        return items
    last = len(items) - 1
    return [items[last - round(step * last / max(count - 1, 1))] for step in reversed(range(count))]
