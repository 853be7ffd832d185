"""A task, and how its line is written, with the fields of the Tasks plug-in and of Dataview."""

import re
from contextlib import suppress
from datetime import date
from functools import lru_cache
from typing import Literal, NamedTuple

from services.core import Trust
from services.vault.markup import FOREIGN_LABEL, inert
from services.vault.names import nfc

Priority = Literal["high", "normal", "low"]

BOX = re.compile(r"\ufeff?[ \t>]*+(?:[-*+]|\d{1,9}[.)])[ \t]+\[(?P<mark>.)\][ \t]+(?P<rest>\S.*)")
OPEN, DONE, CANCELLED = " /", "xX", "-"
"""The marks in a box. Themes use the others as bullets."""

_DAY = r"\d{4}-\d\d-\d\d"
_SIGNS = {
    **dict.fromkeys("📅📆🗓", "due"),
    **dict.fromkeys("⏳⌛", "scheduled"),
    "🛫": "start",
    "➕": "created",
    "✅": "completion",
    "❌": "cancelled",
    **dict.fromkeys("🔺⏫🔼🔽⏬", "priority"),
    "🔁": "repeat",
    "🆔": "id",
    "⛔": "dependson",
    "🏁": "oncompletion",
    "^": "block",
}
_NAMES = "|".join(sorted(set(_SIGNS.values()) - {"block"}))
FIELD = re.compile(
    rf"""[ \t]?(?:
      [📅📆🗓⏳⌛🛫➕✅❌]\ufe0f?[ ]*(?:\[\[{_DAY}\]\]|{_DAY}) | [🔺⏫🔼🔽⏬]\ufe0f?
    | 🔁\ufe0f?[ ]*(?i:every)(?:,?[ ]+[a-zA-Z0-9]+)* | [🆔⛔]\ufe0f?[ ]*[\w,-]+(?=\s*(?:$|[^\w\s]))
    | 🏁\ufe0f?[ ]*(?:keep|delete) | (?<=\s)\^[\w-]+\s*$
    | [\[(](?P<inner>(?i:{_NAMES}))::(?:\[\[[^\[\]]*\]\]|[^\[\]()])*[\])]
    | \b(?P<bare>(?i:due))::[ ]*(?:\[\[{_DAY}\]\]|{_DAY})
    )""",
    re.VERBOSE,
)
PRIORITY_SIGNS = {"high": " ⏫", "normal": "", "low": " 🔽"}
_PRIORITY_MARK = re.compile(r"(?:^|\s)!(high|low)\b", re.IGNORECASE)
_LINK = re.compile(r"(?<!\\)\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]")


class Spot(NamedTuple):
    """Finds a task again, also after its note has changed."""

    path: str
    words: str
    """All that follows the box."""
    under: str = ""
    """Its parent item or heading."""
    place: int = 0
    twins: int = 1
    """How many of the note's boxes have these words. `place` counts among them."""


class Task(NamedTuple):
    text: str
    due: date | None
    priority: Priority
    repeats: str
    done: bool
    trust: Trust
    spot: Spot


def field_name(field: re.Match[str]) -> str:
    return (field["inner"] or field["bare"] or _SIGNS[field[0].lstrip()[0]]).lower()


def field_date(field: str) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(found[0]) if (found := re.search(_DAY, field)) else None
    return None


@lru_cache(maxsize=1024)
def read_words(words: str) -> tuple[str, date | None, Priority, str]:
    """The text, due date, priority and rule of repetition."""
    fields: dict[str, str] = {}

    def take(field: re.Match[str]) -> str:
        if (name := field_name(field)) == "due" and not field_date(field[0]):
            return field[0]
        fields[name] = field[0].lower()
        return ""

    text = _LINK.sub(r"\1", FIELD.sub(take, nfc(words).replace(FOREIGN_LABEL, "")))
    rank, rule = fields.get("priority", ""), re.search(r"every[\w ,]*", fields.get("repeat", ""))
    return (
        " ".join(re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", text).split()),
        field_date(fields.get("due", "")),
        "high" if re.search("🔺|⏫|high", rank) else "low" if re.search("🔽|⏬|low", rank) else "normal",
        rule[0].strip() if rule else "",
    )


def written(text: str, trust: Trust) -> str:
    """As one line that can neither hide nor run anything."""
    return inert(" ".join(text.split())) + f" {FOREIGN_LABEL}" * (trust is Trust.FOREIGN)


def take_priority(typed: str) -> tuple[str, Priority]:
    """The text without !high or !low."""
    marks = [mark.lower() for mark in _PRIORITY_MARK.findall(typed)]
    return _PRIORITY_MARK.sub("", typed), "high" if "high" in marks else "low" if marks else "normal"
