"""Templates, and the ways in which text gets into them: escaped, and with secrets masked."""

import json
import re
from collections.abc import Callable
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from bot.telegram.markdown import lay_out
from config import Settings
from services.core import Clock, instant
from services.core.wording import counted, describe_moment, long_date, short_date

_TAGS = {"bold": "b", "italic": "i", "strikethrough": "s", "text_link": "a"}
# A block ends its line by itself, so the text's own break would add an empty one.
_BREAK_AFTER_BLOCK = re.compile(r"(</(?:blockquote|pre)>)\n")


def to_html(markdown: str, redact: Callable[[str], str]) -> Markup:
    """Telegram's layout, so that HTML stays text, no image loads, and each link shows where it leads."""
    page = lay_out(redact(markdown))
    marks = []
    for depth, span in enumerate(page.spans):
        tag = _TAGS.get(span.style.type, span.style.type)
        link = f' href="{escape(span.style.url)}" target="_blank" rel="noreferrer"' if span.style.url else ""
        marks += [(span.start, 1, depth, f"<{tag}{link}>"), (span.end, 0, -depth, f"</{tag}>")]
    text, parts, start = page.text, [], 0
    for end, _, _, mark in [*sorted(marks), (len(text), 0, 0, "")]:
        parts += [str(escape(redact(text[start:end]))), mark]
        start = end
    return Markup(_BREAK_AFTER_BLOCK.sub(r"\1", "".join(parts)))


class View:
    def __init__(self, settings: Settings, clock: Clock, templates: list[Path]) -> None:
        self._clock, self._redact = clock, lru_cache(4096)(settings.redact)
        folders = "|".join(re.escape(str(folder).strip("/")) for folder in settings.private_folders)
        self._private = re.compile(rf"(?i)(?<!\w)(?:{folders or '(?!)'})/(?:.*?\.md\b|.*)")
        self._templates = Environment(
            loader=FileSystemLoader(templates),
            autoescape=True,
            auto_reload=False,
            undefined=StrictUndefined,
            finalize=self._masked,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._templates.filters |= {
            "markdown": lru_cache(256)(lambda text: to_html(text, self._redact)),
            "status": self._status,
            "moment": self._moment,
            "short_date": short_date,
            "long_date": long_date,
            "number": "{:,}".format,
            "counted": counted,
            "from_json": json.loads,
        }

    def render(self, name: str, **values: Any) -> str:
        return self._templates.get_template(f"{name}.html").render(values)

    def _masked(self, value: object) -> object:
        return self._redact(value) if type(value) is str else value

    def _status(self, text: object) -> str:
        """Masks private paths, as a result or a fault may name a file in a private folder."""
        return self._private.sub("[private]", str(text))

    def _moment(self, at: datetime | float) -> str:
        return describe_moment(at if isinstance(at, datetime) else instant(at), self._clock)
