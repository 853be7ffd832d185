"""The owner's daily notes as a part of the life context."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial

from services.core import Clock, Period, Trust, Unavailable
from services.core.section import ContextSource, Section, blocking_source
from services.core.wording import first_few
from services.vault.daily_notes import DailyNotes, Note
from services.vault.day import note_facts
from services.vault.excerpts import excerpts, heading
from services.vault.files import Vault
from services.vault.markup import trust_of
from services.vault.note import without_foreign

_NAMED_DAYS = 7
_CUT = "(Shortened to fit: template text is left out, and … marks a cut. {} of {} days with notes are shown.)"


def _render(notes: list[Note], remarks: list[str], blank_note: Callable[[date], str], budget: int) -> str:
    whole = "\n\n".join([*(f"{heading(note.day)}\n{note.text.strip()}" for note in notes), *remarks])
    if len(whole) <= budget or not notes:
        return whole or "No daily notes in this period."
    room = budget - sum(len(remark) + 2 for remark in (_CUT.format(len(notes), len(notes)), *remarks))
    text, shown = excerpts(notes, blank_note, max(room, 0))
    return "\n\n".join([text, _CUT.format(shown, len(notes)), *remarks]).lstrip()


def _with_stubs(note: Note) -> Note:
    return replace(note, text=without_foreign(note.text)) if trust_of(note.text) is Trust.FOREIGN else note


def vault_context(notes: DailyNotes, vault: Vault, clock: Clock) -> ContextSource:
    def read(period: Period, open_foreign: bool) -> Section:
        days, remarks = period.days(), []
        try:
            found, problem = notes.read_days(days), notes.settings_problem()
            stale = problem and f"Some notes may be missing. {problem}"
        except Unavailable as error:
            found = notes.waiting_notes(days)
            # Without the vault there is no telling whether the entries will land in a private folder.
            if not found or vault.settings.private_folders:
                raise
            stale = f"Only entries that wait to be written are shown. {error}"

        is_private = vault.privacy_test()
        visible = [note for note in found if not is_private(note.path)]
        if private := len(found) - len(visible):
            remarks.append(f"(Notes in private folders are left out: {private}.)")
        if unreadable := [note for note in visible if note.unreadable]:
            named = first_few([str(note.day) for note in unreadable], _NAMED_DAYS)
            stale = f"The notes of {named} cannot be read. {unreadable[0].unreadable}"
            remarks.append(f"(Unreadable, not empty: {named}.)")

        readable = [note for note in visible if note.text or not note.unreadable]
        if not open_foreign:
            readable = [_with_stubs(note) for note in readable]
        data: dict[str, object] = {
            "days": [{"date": str(note.day), "path": note.path, "text": note.text} for note in readable]
        }
        if unreadable:
            data["unreadable"] = [str(note.day) for note in unreadable]
        if private:
            data["private"] = private
        return Section(
            data=data,
            render=partial(_render, readable, remarks, notes.blank_note()),
            on_day=partial(note_facts, readable, private, notes, vault, clock),
            trust=Trust.of(*(trust_of(note.text) for note in readable)),
            paths=tuple(note.path for note in readable),
            stale=stale,
        )

    return blocking_source("notes", "Daily notes", read)
