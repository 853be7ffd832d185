"""A note's names, tags, day and trust, from its path and its text."""

import re
from contextlib import suppress
from datetime import date
from pathlib import PurePosixPath

import regex  # type: ignore[import-untyped]

from services.core import Trust
from services.core.corpus import Document
from services.vault.note import parse_note

_PROPERTY = re.compile(r"(title|alias|tag|date|created)(?:e?s)?", re.IGNORECASE | re.ASCII)
_CODE = re.compile(r"^```.*?(?:^```|\Z)|`[^`\n]*`", re.DOTALL | re.MULTILINE)


def describe_note(path: str, text: str, own_day: date | None) -> Document:
    """`own_day` is given for a daily note."""
    properties = _properties(text)
    inline = regex.findall(r"(?<!\S)#(?!\d+\b)([\w/-]+)", _CODE.sub("", text)) if "#" in text else []
    listed = [tag.lstrip("#") for value in properties["tag"] for tag in value.replace(",", " ").split()]
    name = PurePosixPath(path).stem
    return Document(
        key=path,
        text=text,
        path=path,
        day=own_day or _first_date([*properties["date"], name, *properties["created"]]),
        trust=Trust.OWNER if own_day else Trust.FOREIGN,
        names=(name, *properties["title"], *properties["alias"], path.rpartition("/")[0]),
        tags=tuple(dict.fromkeys([*listed, *inline])),
    )


def _properties(text: str) -> dict[str, list[str]]:
    """By their names in the singular."""
    found: dict[str, list[str]] = {name: [] for name in ("title", "alias", "tag", "date", "created")}
    for key, value in parse_note(text).properties.items():
        if name := _PROPERTY.fullmatch(key):
            found[name[1].lower()] += [value] if isinstance(value, str) else value
    return found


def _first_date(texts: list[str]) -> date | None:
    for written in re.findall(r"\d{4}-\d\d-\d\d", " ".join(texts)):
        with suppress(ValueError):
            return date.fromisoformat(written)
    return None
