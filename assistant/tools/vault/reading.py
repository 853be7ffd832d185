"""Looking around the vault. Any name or text that is not the owner's, in a daily note, taints the turn."""

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from assistant.tool import Effect, Outcome, Skill, Tool
from assistant.transcript import mark_foreign
from services.core import Clock, Trust, instant
from services.vault.files import folded
from services.vault.links import links_in
from services.vault.note import without_foreign
from services.vault.shelf import Shelf, is_note

PAGE_CHARACTERS = 12_000
MOST_LISTED = 150
MOST_HITS = 30
HIT_CHARACTERS = 200


def _reading(read: Callable[..., Outcome], activity: str, keywords: str) -> Tool:
    """A blocking function as a tool that runs in a thread."""

    @wraps(read)
    async def run(*arguments: object) -> Outcome:
        return await asyncio.to_thread(read, *arguments)

    return Tool(run, Effect.READ, activity, keywords=f"obsidian {keywords}")


class _Line(NamedTuple):
    text: str
    path: str
    trust: Trust


def _outcome(lines: Sequence[_Line], remark: str = "") -> Outcome:
    text = "\n".join(line.text for line in lines) or "Nothing found."
    trust = Trust.of(*(line.trust for line in lines))
    shown = mark_foreign("vault", text) if trust is Trust.FOREIGN else text
    return Outcome(f"{shown}\n{remark}".strip(), trust, paths=tuple(line.path for line in lines))


def _listing(shelf: Shelf, found: Sequence[_Line], most: int) -> Outcome:
    remarks = [f"{len(found) - most} more are not shown."] * (len(found) > most)
    remarks += [f"{shelf.unreadable} notes could not be read."] * bool(shelf.unreadable)
    return _outcome(found[:most], " ".join(remarks))


def _with_stubs(shelf: Shelf, path: str, text: str) -> str:
    """Any other note is foreign as a whole, so whoever asks for it has opened it."""
    return without_foreign(text) if shelf.is_daily(path) else text


def _contents(folder: str, offset: int, shelf: Shelf) -> Outcome:
    depth = len(PurePosixPath(shelf.place(folder)).parts)
    paths = [path.split("/") for path in shelf.under(folder)]
    folders = Counter("/".join(parts[: depth + 1]) for parts in paths if len(parts) > depth + 1)
    files = ["/".join(parts) for parts in paths if len(parts) == depth + 1]
    found = [_Line(f"{name}/ (files: {count})", name, Trust.FOREIGN) for name, count in folders.items()]
    found += [_Line(path, path, shelf.trust(path)) for path in files]
    return _listing(shelf, found[max(offset, 0) :], MOST_LISTED)


def _backlinks(path: str, shelf: Shelf) -> Outcome:
    sources = shelf.backlinks(shelf.find(path))
    return _listing(shelf, [_Line(source, source, shelf.trust(source)) for source in sources], MOST_LISTED)


def _details(path: str, shelf: Shelf, clock: Clock) -> Outcome:
    found = shelf.find(path)
    text, status = shelf.vault.read_text(found) or "" if is_note(found) else "", shelf.vault.status(found)
    lines = [found, f"{status.st_size} bytes, changed {clock.local(instant(status.st_mtime)):%Y-%m-%d %H:%M}"]
    if text := _with_stubs(shelf, found, text):
        linked = list(dict.fromkeys(link.target for link in links_in(text)))[:MOST_LISTED]
        lines.append(f"{len(text.split())} words; links to: {', '.join(linked) or 'nothing'}")
    return _outcome([_Line("\n".join(lines), found, shelf.trust(found, text))])


@dataclass
class VaultReadingTools:
    new_shelf: Callable[[], Shelf]
    clock: Clock

    def read_note(
        self,
        path: str,
        offset: int = 0,
        show: Literal["text", "backlinks", "details"] = "text",
        open_foreign: bool = False,
    ) -> Outcome:
        """Read a vault note, given its path or its name; `offset` continues a long one. backlinks: the notes
        that link to it. details: any file's size, time of last change, word count and outgoing links.
        open_foreign: also the entries that others wrote in a daily note; only if you need them."""
        shelf = self.new_shelf()
        if show != "text":
            return _backlinks(path, shelf) if show == "backlinks" else _details(path, shelf, self.clock)
        found, start = shelf.find_note(path), max(offset, 0)
        text, end = shelf.vault.read_text(found) or "", start + PAGE_CHARACTERS
        text = text if open_foreign else _with_stubs(shelf, found, text)
        remark = f"It goes on at offset {end}, of {len(text)}." if len(text) > end else ""
        return _outcome([_Line(f"{found}\n\n{text[start:end]}", found, shelf.trust(found, text))], remark)

    def search_vault(self, text: str = "", folder: str = "", offset: int = 0) -> Outcome:
        """Find the vault notes whose path or lines hold this exact text, in any letter case. Without a text,
        list the files and subfolders of `folder`, by default the root. `offset` skips entries."""
        shelf = self.new_shelf()
        if not (wanted := folded(text.strip())):
            return _contents(folder, offset, shelf)
        found = []
        for path, note in shelf.texts(folder):
            if wanted in folded(path) or wanted in folded(note):
                own = without_foreign(note, stub="") if shelf.is_daily(path) else note
                read = own if wanted in folded(own) or wanted not in folded(note) else note
                line = next((line for line in read.splitlines() if wanted in folded(line)), "")
                start = max(folded(line).find(wanted) - HIT_CHARACTERS // 2, 0)
                found.append(
                    _Line(f"{path}: {line[start : start + HIT_CHARACTERS]}", path, shelf.trust(path, read))
                )
        return _listing(shelf, found[max(offset, 0) :], MOST_HITS)

    def skill(self) -> Skill:
        tools = [
            _reading(
                self.read_note,
                "Reading the note",
                "open show file content mention reference linked info metadata modified",
            ),
            _reading(
                self.search_vault,
                "Searching the vault",
                "grep exact literal phrase tag filename browse directory contents",
            ),
        ]
        return Skill("vault_reading", tools)
