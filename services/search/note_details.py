"""A note's names, tags, day and trust, from its path and its text."""

import re
from contextlib import suppress
from datetime import date
from functools import lru_cache
from pathlib import PurePosixPath

import regex  # type: ignore[import-untyped]

from services.life_context.section import Period
from services.search.corpus import Document
from services.search.passages import FRONTMATTER
from services.trust import Trust
from services.vault.layout import Layout

_PROPERTY = re.compile(
    r"^(title|alias|tag|date|created)(?:e?s)?:.*(?:\n[ \t-].*)*", re.IGNORECASE | re.MULTILINE
)
_CODE = re.compile(r"^```.*?(?:^```|\Z)|`[^`\n]*`", re.DOTALL | re.MULTILINE)


def describe_note(path: str, text: str, layout: Layout) -> Document:
    properties = _properties(text)
    inline = regex.findall(r"(?<!\S)#(?!\d+\b)([\w/-]+)", _CODE.sub("", text)) if "#" in text else []
    listed = [tag.lstrip("#") for value in properties["tag"] for tag in value.replace(",", " ").split()]
    name, own_day = PurePosixPath(path).stem, day_of(path, layout)
    return Document(
        key=path,
        text=text,
        path=path,
        day=own_day or _first_date([*properties["date"], name, *properties["created"]]),
        trust=Trust.OWNER if own_day else Trust.FOREIGN,
        names=(name, *properties["title"], *properties["alias"], path.rpartition("/")[0]),
        tags=tuple(dict.fromkeys([*listed, *inline])),
    )


def day_of(path: str, layout: Layout) -> date | None:
    """The day whose daily note this is."""
    if not path.startswith(layout.folder):
        return None
    years = [int(year) for year in re.findall(r"(?=((?:19[5-9]|20\d)\d))", path)]
    if "YYYY" not in layout.format:
        years += [2000 + int(year) for year in re.findall(r"(?=([0-4]\d))", path)]
    return next(filter(None, (_days_by_path(layout, year).get(path) for year in years)), None)


@lru_cache(32)
def _days_by_path(layout: Layout, year: int) -> dict[str, date]:
    # A year's first and last week can lie partly in its neighbours.
    return {layout.path(day): day for day in Period(date(year - 1, 12, 25), date(year + 1, 1, 7)).days()}


def _properties(text: str) -> dict[str, list[str]]:
    """Each is parsed alone, so that a fault elsewhere in the frontmatter does not hide it."""
    found: dict[str, list[str]] = {name: [] for name in ("title", "alias", "tag", "date", "created")}
    if frontmatter := FRONTMATTER.match(text):
        import yaml

        for block in _PROPERTY.finditer(frontmatter[1]):
            with suppress(yaml.YAMLError, AttributeError, ValueError):
                [value] = yaml.load(block[0][:1000], yaml.CBaseLoader).values()
                values = value if isinstance(value, list) else [value]
                found[block[1].lower()] += [each for each in values if isinstance(each, str)]
    return found


def _first_date(texts: list[str]) -> date | None:
    for written in re.findall(r"\d{4}-\d\d-\d\d", " ".join(texts)):
        with suppress(ValueError):
            return date.fromisoformat(written)
    return None
