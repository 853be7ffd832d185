"""Links between the vault's files: finding them, following them as Obsidian does, and rewriting them."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote, urlencode

from services.vault.names import folded, nfc

_LINK = re.compile(
    r"""^[ \t>]*(?P<fence>`{3,}|~{3,})[^`\n]*\n(?s:.*?)(?:^[ \t>]*(?P=fence)|\Z)
    | `[^`\n]+`  # code, like the block above, holds no links
    | \[\[ (?P<wiki>[^\[\]|\#\n]+?) (?:(?:\#|\\?\|)[^\[\]\n]*)? \]\]
    | \]\( (?:<(?P<spaced>[^<>\#:\n]+)[^<>\n]*> | (?P<encoded>(?:[^\s()\#:]|\([^\s()]*\))+) (?:\#[^\s()]*)?)
      (?:[ ]+"[^"\n]*")? \)
    """,
    re.VERBOSE | re.MULTILINE,
)
_CANVAS_FIELD = re.compile(r'(?P<key>"(?P<name>file|background|text)"\s*:\s*)(?P<value>"(?:[^"\\]|\\.)*+")')


class Link(NamedTuple):
    kind: str
    target: str
    start: int
    end: int
    """These two enclose the target alone, without its heading or alias."""


def links_in(text: str) -> Iterator[Link]:
    if "[[" not in text and "](" not in text:  # Far quicker than the pattern.
        return
    for found in _LINK.finditer(text):
        if (kind := found.lastgroup) in ("wiki", "spaced", "encoded"):
            yield Link(
                kind, found[kind].strip() if kind == "wiki" else unquote(found[kind]), *found.span(kind)
            )


def is_canvas(path: str) -> bool:
    return path.lower().endswith(".canvas")


def relinked_canvas(canvas: str, moved: dict[str, str], relink: Callable[[str], str]) -> str:
    """Its cards name a file by its whole path, or hold Markdown. All else keeps its bytes."""

    def updated(field: re.Match[str]) -> str:
        try:
            old = json.loads(field["value"])
        except ValueError:
            return field[0]
        new = relink(old) if field["name"] == "text" else moved.get(nfc(old), old)
        return field[0] if new == old else field["key"] + json.dumps(new, ensure_ascii=False)

    return _CANVAS_FIELD.sub(updated, canvas)


class Targets:
    """The files that a link can lead to."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for path in sorted(paths, key=len):
            key = folded(path)
            self._by_name[key.rpartition("/")[2]][key] = path

    def follow(self, target: str, source: str = "", kind: str = "wiki") -> str | None:
        folder = posixpath.dirname(folded(source))
        for wanted in (folded(f"{target}.md"), folded(target)):
            named = self._by_name.get(posixpath.basename(wanted), {})
            beside = posixpath.normpath(posixpath.join(folder, wanted))
            exact = [wanted.lstrip("/"), beside] if kind == "wiki" else [beside, wanted.lstrip("/")]
            alike = [path for path in named if path.endswith(f"/{wanted}")]
            for path in (*exact, *sorted(alike, key=lambda path: not path.startswith(f"{folder}/"))):
                if path in named:
                    return named[path]
        return None

    def spelling(self, path: str, source: str, link: Link) -> str:
        """What to write in place of the link's target, for it to lead to the path."""
        if link.kind != "wiki":
            relative = posixpath.relpath(f"/{path}", f"/{posixpath.dirname(source)}")
            return re.sub(r"[%<>]" if link.kind == "spaced" else r"[%\s()]", lambda m: quote(m[0]), relative)
        name = posixpath.basename(path)
        return (name if len(self._by_name[folded(name)]) == 1 else path).removesuffix(".md")


def obsidian_link(vault: str, path: str) -> str:
    return f"obsidian://open?{urlencode({'vault': vault, 'file': path.removesuffix('.md')}, quote_via=quote)}"
