"""Looking around the vault. Any name or text that is not the owner's, in a daily note, taints the turn."""

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from itertools import islice
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from assistant.tool import Effect, Outcome, Skill, Tool
from assistant.tools.search_results import with_listing
from assistant.transcript import mark_foreign
from services.core import Clock, Trust, counted, instant
from services.search.results import Show, date_order, listing, tally
from services.vault.links import links_in
from services.vault.names import folded, is_note
from services.vault.note import without_foreign
from services.vault.text_search import TextSearch
from services.vault.view import VaultView

PAGE_CHARACTERS = 12_000
MAX_LISTED = 150
MAX_HITS = 30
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


def _listing(view: VaultView, found: Sequence[_Line], limit: int, total: int = 0) -> Outcome:
    """`total` is needed if `found` holds only the first."""
    more = (total or len(found)) - limit
    remarks = [f"{more} more are not shown."] * (more > 0)
    remarks += [f"{view.unreadable} notes could not be read."] * bool(view.unreadable)
    return _outcome(found[:limit], " ".join(remarks))


def _with_stubs(view: VaultView, path: str, text: str) -> str:
    """Only a daily note gets stubs. Any other is foreign as a whole, so reading it is opening it."""
    return without_foreign(text) if view.is_daily(path) else text


def _contents(folder: str, offset: int, view: VaultView) -> Outcome:
    depth = len(PurePosixPath(view.place(folder)).parts)
    paths = [path.split("/") for path in view.under(folder)]
    folders = Counter("/".join(parts[: depth + 1]) for parts in paths if len(parts) > depth + 1)
    files = ["/".join(parts) for parts in paths if len(parts) == depth + 1]
    found = [_Line(f"{name}/ (files: {count})", name, Trust.FOREIGN) for name, count in folders.items()]
    found += [_Line(path, path, view.trust(path)) for path in files]
    return _listing(view, found[max(offset, 0) :], MAX_LISTED)


def _backlinks(path: str, view: VaultView, text_search: TextSearch) -> Outcome:
    sources = text_search.backlinks(view, view.find(path))
    return _listing(view, [_Line(source, source, view.trust(source)) for source in sources], MAX_LISTED)


def _details(path: str, view: VaultView, clock: Clock) -> Outcome:
    found = view.find(path)
    text, status = view.vault.read_text(found) or "" if is_note(found) else "", view.vault.status(found)
    lines = [found, f"{status.st_size} bytes, changed {clock.local(instant(status.st_mtime)):%Y-%m-%d %H:%M}"]
    if text := _with_stubs(view, found, text):
        linked = list(dict.fromkeys(link.target for link in links_in(text)))[:MAX_LISTED]
        lines.append(f"{len(text.split())} words; links to: {', '.join(linked) or 'nothing'}")
    return _outcome([_Line("\n".join(lines), found, view.trust(found, text))])


def _matches(view: VaultView, path: str, wanted: str) -> list[_Line]:
    if wanted not in folded(note := view.read_listed(path) or ""):
        return []
    own = without_foreign(note, stub="") if view.is_daily(path) else note
    own_lines, own_trust, trust = set(own.splitlines()), view.trust(path, own), view.trust(path, note)
    lines = [line for line in note.splitlines() if wanted in folded(line)] or [""]  # It may span lines.
    return [_Line(line, path, own_trust if line in own_lines else trust) for line in lines]


def _best_match(view: VaultView, path: str, wanted: str) -> _Line:
    """The owner's own line stands for its note if there is one, as that taints nothing."""
    by_name = _Line("", path, view.trust(path))
    return min(_matches(view, path, wanted), key=lambda line: line.trust is Trust.FOREIGN, default=by_name)


def _excerpt(line: _Line, wanted: str) -> _Line:
    start = max(folded(line.text).find(wanted) - HIT_CHARACTERS // 2, 0)
    return line._replace(text=f"{line.path}: {line.text[start : start + HIT_CHARACTERS]}")


@dataclass
class VaultReadingTools:
    new_view: Callable[[], VaultView]
    text_search: TextSearch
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
        view = self.new_view()
        if show == "backlinks":
            return _backlinks(path, view, self.text_search)
        if show == "details":
            return _details(path, view, self.clock)
        found, start = view.find_note(path), max(offset, 0)
        text, end = view.vault.read_text(found) or "", start + PAGE_CHARACTERS
        text = text if open_foreign else _with_stubs(view, found, text)
        remark = f"It goes on at offset {end}, of {len(text)}." if len(text) > end else ""
        return _outcome([_Line(f"{found}\n\n{text[start:end]}", found, view.trust(found, text))], remark)

    def search_vault(self, text: str = "", folder: str = "", offset: int = 0, show: Show = "best") -> Outcome:
        """Find the vault notes whose path or lines hold this exact text, in any letter case. show=all: every
        line, which the owner is sent too. Without a text, list the files and subfolders of `folder`, by
        default the root. `offset` skips entries."""
        view = self.new_view()
        if not (wanted := folded(text.strip())):
            return _contents(folder, offset, view)
        if not (counts := self.text_search.find(view, wanted, folder)):
            return _listing(view, [], MAX_HITS)
        paths, days = list(counts), {path: view.day_of(path) for path in counts}
        if show != "best":
            paths.sort(key=lambda path: date_order(days[path], show))
        lines = tally([days[path] for path in paths for _ in range(counts[path])])
        count, start = f"In all: {counted(len(paths), 'note')}, {lines}.", max(offset, 0)
        every = [line for path in paths for line in _matches(view, path, wanted)] if show == "all" else []
        shown = every[start:] if every else (_best_match(view, path, wanted) for path in paths[start:])
        found = [_excerpt(line, wanted) for line in islice(shown, MAX_HITS)]
        outcome = _listing(view, found, MAX_HITS, len(every or paths) - start)
        outcome = replace(outcome, text=f"{outcome.text}\n{count}")
        if show != "all" or offset > 0 or not every:
            return outcome
        return with_listing(outcome, listing(count, (f"{line.path}: {line.text}" for line in every)))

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
