"""Finding exact text and links in the notes without reading them all.

A copy of their text, in an SQLite file of its own, is compared with every note's time stamp before each
search. So it needs no watcher, and can be deleted at any time. Private notes are not in it.
"""

import os
import posixpath
import secrets
import sqlite3
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, suppress

from services.core import DaywardError, Unavailable
from services.core.errors import is_disk_full
from services.core.locks import file_lock
from services.vault.files import Vault
from services.vault.links import Targets, is_canvas, links_in
from services.vault.names import folded, is_note
from services.vault.review_block import LEFT_OUT
from services.vault.view import VaultView

TRIGRAM, MAX_TRIGRAMS = 3, 40
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS notes (
        id INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE, stamp INTEGER, name TEXT, text TEXT
    );
    CREATE VIRTUAL TABLE IF NOT EXISTS trigrams USING fts5 (
        name, text, content = '', detail = none, columnsize = 0, tokenize = 'trigram case_sensitive 1'
    );
"""
"""`name` and `text` are the folded path and the folded text."""


def _storable(text: str) -> str:
    """SQLite's text ends at a NUL, and a name that is not UTF-8 has characters which cannot be encoded."""
    return folded(text).replace("\0", "\ufdd0").encode(errors="backslashreplace").decode()


class TextSearch:
    """Blocking."""

    def __init__(self, vault: Vault) -> None:
        self._vault, self._file = vault, vault.settings.dayward_home / "index" / "text.db"
        self._stamps: dict[str, int] = {}
        self._version = 0
        """Of the copy that `_stamps` describes. Another process may write to it too."""

    def find(self, view: VaultView, text: str, folder: str = "") -> dict[str, int]:
        """The notes whose path or text holds it, in order, each with the number of lines that do."""
        wanted, prefix = _storable(text), view.prefix_of(folder)
        return self._up_to_date(
            view, prefix, lambda db: dict(sorted(_matches(db, wanted, _storable(prefix))))
        )

    def backlinks(self, view: VaultView, path: str) -> list[str]:
        """The notes that link to the file, in order."""
        proposed = self._up_to_date(view, "", lambda db: _may_link(db, [path]))
        targets, sources = Targets(view.everything), []
        for source in sorted(proposed):
            try:
                links = links_in(view.read_listed(source) or "")
            except DaywardError:
                view.unreadable += 1
                continue
            if any(targets.follow(link.target, source, link.kind) == path for link in links):
                sources.append(source)
        return sources

    def may_link_to(self, view: VaultView, *paths: str) -> list[str]:
        """All notes and canvases, private ones too, but those that have no link with one of these names."""
        cleared = self._up_to_date(view, "", lambda db: self._stamps.keys() - _may_link(db, paths))
        return [
            path for path in view.everything if path not in cleared and (is_note(path) or is_canvas(path))
        ]

    def catch_up(self, view: VaultView) -> None:
        self._up_to_date(view, "", lambda db: None)

    def _up_to_date[R](self, view: VaultView, prefix: str, read: Callable[[sqlite3.Connection], R]) -> R:
        def attempt() -> R:
            self._file.parent.mkdir(mode=0o700, exist_ok=True)
            if not self._file.exists():
                self._file.touch(mode=0o600)
            with closing(sqlite3.connect(self._file)) as db:
                db.executescript(f"PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL; {_SCHEMA}")
                view.unreadable = self._update(db, view, prefix)
                return read(db)

        with file_lock(self._vault.settings.dayward_home / "locks" / "text_search.lock"):
            try:
                try:
                    return attempt()
                except (sqlite3.Error, UnicodeDecodeError) as error:  # Damage shows in many ways.
                    if is_disk_full(error):
                        raise
                self._file.unlink()
                return attempt()
            except (OSError, sqlite3.Error) as error:
                raise Unavailable(f"The vault cannot be searched, as {self._file} fails: {error}.") from error

    def _update(self, db: sqlite3.Connection, view: VaultView, prefix: str) -> int:
        """Gives the number of notes that cannot be read. They are tried again each time."""
        if (version := db.execute("PRAGMA user_version").fetchone()[0]) != self._version:
            rows = db.execute("SELECT path, stamp FROM notes")
            self._stamps, self._version = {os.fsdecode(path): stamp for path, stamp in rows}, version
        old, new = self._stamps, _present(view, prefix)
        if prefix:
            new |= {path: stamp for path, stamp in old.items() if not folded(path).startswith(prefix)}
        if new == old:
            return 0
        unreadable, version = 0, 1 + secrets.randbelow(2**30)
        with db:
            for path in old.keys() - new.keys():
                _put(db, path, None, None)
            for path in [path for path, stamp in new.items() if old.get(path) != stamp]:
                try:
                    _put(db, path, new[path], view.read_listed(path) or "")
                except DaywardError:
                    _put(db, path, None, None)
                    del new[path]
                    unreadable += 1
            if db.in_transaction:
                db.execute(f"PRAGMA user_version = {version}")
            else:
                version = self._version
        self._stamps, self._version = new, version
        return unreadable


def _present(view: VaultView, prefix: str) -> dict[str, int]:
    stamps: dict[str, int] = {}
    for folder in view.open_folders(prefix):
        with suppress(OSError):
            stamps |= folder.stamps(folder.notes)
    for page in view.private_pages(stamps):
        del stamps[page]
    return stamps


def _put(db: sqlite3.Connection, path: str, stamp: int | None, text: str | None) -> None:
    """Without a text, the note is removed."""
    key, new = os.fsencode(path), None if text is None else (_storable(path), _storable(text))
    if old := db.execute("SELECT id, name, text FROM notes WHERE path = ?", [key]).fetchone():
        if old[1:] == new:
            db.execute("UPDATE notes SET stamp = ? WHERE path = ?", [stamp, key])
            return
        db.execute("DELETE FROM notes WHERE path = ?", [key])
        db.execute("INSERT INTO trigrams (trigrams, rowid, name, text) VALUES ('delete', ?, ?, ?)", old)
    if new:
        number = db.execute("INSERT INTO notes VALUES (NULL, ?, ?, ?, ?)", [key, stamp, *new]).lastrowid
        db.execute("INSERT INTO trigrams (rowid, name, text) VALUES (?, ?, ?)", [number, *new])


def _may_link(db: sqlite3.Connection, paths: Collection[str]) -> set[str]:
    """A link spells out its file's name, unless it is percent-encoded or in a review that the copy lacks."""
    names, review = [_storable(posixpath.basename(it)).removesuffix(".md") for it in paths], folded(LEFT_OUT)
    return {
        os.fsdecode(path)
        for path, text in db.execute("SELECT path, text FROM notes WHERE instr(text, ']')")
        if review in text
        or ("](" in text and "%" in text)
        or (("[[" in text or "](" in text) and any(name in text for name in names))
    }


def _matches(db: sqlite3.Connection, wanted: str, prefix: str) -> Iterator[tuple[str, int]]:
    """The trigrams only propose notes. A text that is too short for one is looked for in all."""
    query = "SELECT path, text FROM notes WHERE instr(name, ?1) = 1 AND (instr(text, ?2) OR instr(name, ?2))"
    values = [prefix, wanted]
    if starts := range(len(wanted) - TRIGRAM + 1)[:MAX_TRIGRAMS]:
        query += " AND id IN (SELECT rowid FROM trigrams(?3))"
        values.append(
            " AND ".join('"{}"'.format(wanted[at : at + TRIGRAM].replace('"', '""')) for at in starts)
        )
    for path, text in db.execute(query, values):
        lines = len([line for line in text.splitlines() if wanted in line])
        yield os.fsdecode(path), lines or int(wanted in text)  # It may span lines.
