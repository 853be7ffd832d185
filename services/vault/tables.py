"""The daily notes' entries, for queries."""

import re
from collections.abc import Collection, Iterator

from services.core import Trust, counted
from services.core.table import DATE, OWN, Column, Rows, TableSource
from services.vault.daily_notes import DailyNotes, Note
from services.vault.files import Vault
from services.vault.markup import FOREIGN_LABEL
from services.vault.note import parse_note

_NO_WORDS = re.compile(r"#{1,6} .*|[-*_\s]*")
_COMMENT = re.compile(r"(?s)%%.*?%%")


def entries_in(note: Note, template: str) -> Iterator[dict[str, object]]:
    """Without %%comments%%, which Obsidian hides too."""
    parsed = parse_note(re.sub(r"\r\n?", "\n", note.text))
    untouched = {line.strip() for line in template.splitlines()}
    # Blanked in place, as one may span entries, and these are known by their positions.
    visible = _COMMENT.sub(lambda comment: re.sub(".", "\0", comment[0]), parsed.text)
    for entry in parsed.entries:
        own = entry.trust is Trust.OWNER
        text = (visible if own else parsed.text)[max(entry.start, parsed.body_start) : entry.end]
        text = text.replace("\0", "")
        if entry.time:
            text = text.partition("\n")[2]
        if not own:
            text = re.sub(r"(?m)^> ?", "", text.replace(FOREIGN_LABEL, ""))
        for part in [text] if entry.time or not own else re.split(r"\n\s*\n", text):
            lines = [line for line in part.split("\n") if not line.strip() or line.strip() not in untouched]
            if not all(map(_NO_WORDS.fullmatch, lines)):
                words = "\n".join(lines).strip()
                yield {"date": note.day, "time": entry.time, "text": words, "path": note.path, "own": own}


def entries_table(notes: DailyNotes, vault: Vault) -> TableSource:
    def read(paths: Collection[str]) -> Rows:
        layout, is_private, blank_note = notes.layout(), vault.privacy_test(), notes.blank_note()
        filed = notes.found().days
        days = sorted({day for path in paths if (day := filed.get(path) or layout.day_of(path))})
        found = [note for note in notes.read_days(days) if note.path in paths and not is_private(note.path)]
        unreadable = sum(bool(note.unreadable) for note in found)
        return Rows(
            (row for note in found for row in entries_in(note, blank_note(note.day))),
            remark=f"{counted(unreadable, 'daily note')} cannot be read." if unreadable else "",
        )

    text = Column("text", "VARCHAR", foreign=True)
    return TableSource(
        table="entries",
        columns=[DATE, Column("time", "TIME"), text, Column("path", "VARCHAR"), OWN],
        read_files=read,
        files=notes.stamps,
        stamp=notes.settings_stamp,
    )
