"""The companion's journal in the vault: three pinned notes, and a note for each dated entry."""

import re
from collections.abc import Callable
from datetime import date, datetime
from itertools import count
from pathlib import PurePosixPath
from typing import Literal, get_args

from services.core import STUB, Clock, DaywardError, Trust, shorten
from services.vault.changes import Changes, FileStep
from services.vault.files import Vault
from services.vault.markup import FOREIGN_LABEL, inert, tidy_text, trust_of
from services.vault.note import parse_note
from services.vault.properties import with_property
from services.vault.splice import as_bytes, as_text, line_ending

Kind = Literal["event", "preference", "topic", "tone", "open_thread", "follow_up", "reflection"]
Subject = Literal["self", "owner", "relationship"]
THREADS = ("open_thread", "follow_up")
MAX_ENTRY_CHARACTERS, MAX_PIN_CHARACTERS = 4_000, 2_000
_ENTRY_NAME = re.compile(rf"(\d{{4}}-\d\d-\d\d) \d{{4}} ({'|'.join(get_args(Kind))})(?: \d+)?\.md")


def checked_pin(text: str) -> str:
    if len(text := " ".join(tidy_text(text).split())) > MAX_PIN_CHARACTERS:
        raise DaywardError(
            f"A pinned note is in every prompt, so keep it to {MAX_PIN_CHARACTERS:,} characters."
        )
    return text


def checked_entry(text: str) -> str:
    if len(text := tidy_text(text)) > MAX_ENTRY_CHARACTERS:
        raise DaywardError(f"A journal entry holds {MAX_ENTRY_CHARACTERS:,} characters at most.")
    return text


def _body(text: str, trust: Trust) -> str:
    return f"{FOREIGN_LABEL}\n\n" * (trust is Trust.FOREIGN) + f"{inert(checked_entry(text))}\n"


class CompanionJournal:
    """Every method blocks. A write happens once for each key, by which `Changes` can undo it."""

    def __init__(self, vault: Vault, changes: Changes, clock: Clock) -> None:
        self._vault, self._changes, self._clock = vault, changes, clock
        self.folder = str(PurePosixPath(vault.settings.memory_folder, "journal"))

    def write(self, key: str, kind: Kind, text: str, why: str, at: datetime, trust: Trust) -> str:
        """The entry's path."""
        body = _body(
            tidy_text(text) + (f"\n\nWhy it mattered: {tidy_text(why)}" if why.strip() else ""), trust
        )
        local, status = self._clock.local(at), "status: open\n" * (kind in THREADS)
        note = f"---\ndate: {local:%Y-%m-%dT%H:%M}\ntype: {kind}\n{status}---\n{body}"

        def plan() -> list[FileStep]:
            stem = f"{self.folder}/{local:%Y-%m-%d %H%M} {kind}"
            paths = (f"{stem}{f' {number}' * (number > 1)}.md" for number in count(1))
            return [
                FileStep(next(path for path in paths if not self._vault.exists(path)), None, note.encode())
            ]

        return self._changes.make(key, plan)[0].path

    def pin(self, key: str, subject: Subject, text: str) -> None:
        path, note = f"{self.folder}/pinned/{subject}.md", f"{inert(checked_pin(text))}\n"
        self._changes.make(key, lambda: [FileStep(path, self._vault.read(path), note.encode())])

    def resolve(self, key: str, name: str) -> None:
        self._change(
            key, name, lambda old: with_property(as_text(old), "status", "resolved", line_ending(old))
        )

    def rewrite(self, key: str, name: str, text: str, trust: Trust) -> None:
        """The entry keeps its properties."""

        def rewritten(old: bytes) -> str:
            note = as_text(old)
            return note.removesuffix(parse_note(note).body) + _body(text, trust)

        self._change(key, name, rewritten)

    def _change(self, key: str, name: str, changed: Callable[[bytes], str]) -> None:
        file = f"{name.strip().removesuffix('.md')}.md"
        path = f"{self.folder}/{file}"

        def plan() -> list[FileStep]:
            if not _ENTRY_NAME.fullmatch(file) or file not in self._readers(self.folder):
                raise DaywardError("There is no such entry. read_journal gives their names.")
            old = self._vault.read(path) or b""
            return [FileStep(path, old, as_bytes(changed(old)))]

        self._changes.make(key, plan)

    def pinned(self) -> list[str]:
        """Lines for a prompt. One that the owner wrote longer is cut, and a foreign one is left out."""
        readers, lines = self._readers(f"{self.folder}/pinned"), []
        for subject in get_args(Subject):
            note = (read() or "") if (read := readers.get(f"{subject}.md")) else ""
            text = " ".join(parse_note(note).body.split())
            if text and trust_of(note) is Trust.OWNER:
                lines.append(f"{subject}: {shorten(text, MAX_PIN_CHARACTERS)}")
        return [f"[Pinned in your journal: {' | '.join(lines)}]"] if lines else []

    def latest(
        self, most: int, kind: Kind | None = None, until: date | None = None, open_foreign: bool = False
    ) -> tuple[str, Trust]:
        """The entries under their names, newest first, and their label. Foreign ones are stubs."""
        readers = self._readers(self.folder)
        names = [
            name
            for name in sorted(readers, key=lambda name: name.removesuffix(".md"), reverse=True)
            if (found := _ENTRY_NAME.fullmatch(name))
            and kind in (None, found[2])
            and found[1] <= str(until or date.max)
        ]
        notes = {name.removesuffix(".md"): readers[name]() or "" for name in names[:most]}
        if not open_foreign:
            notes = {name: note if trust_of(note) is Trust.OWNER else STUB for name, note in notes.items()}
        text = "\n\n".join(
            f"## {name}\n{note.strip()[:MAX_ENTRY_CHARACTERS]}" for name, note in notes.items()
        )
        return text, Trust.of(*map(trust_of, notes.values()))

    def _readers(self, folder: str) -> dict[str, Callable[[], str | None]]:
        if not (readers := self._vault.readers(folder)):
            return {}
        is_private = self._vault.privacy_test()
        return {name: read for name, read in readers.items() if not is_private(f"{folder}/{name}")}
