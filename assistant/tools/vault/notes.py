import asyncio
import re
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any

from assistant.chat.incoming import foreign_parts, forwards_behind, rejoin_parts, with_origin
from assistant.chat.keeping import saved_notes
from assistant.cues import names_day
from assistant.own_words import holds, own_entry, sentences, words
from assistant.tool import Action, Effect, Outcome, Skill, Tool, TurnChannel
from assistant.turn import Turn
from services.core import Clock, DaywardError, Trust, literal, shorten
from services.vault.daily_notes import DailyNotes
from services.vault.journal import JournalEntry

RECEIPT_CHARACTERS = 300
MAX_DAYS_BACK = 366
END_OF_DAY = time(23, 59)
"""The time of an entry that is added to an earlier day."""
_COMMON_TAGS = """
diary health sleep mood food drink exercise fitness sport running walk meditation mindfulness medication
stress energy work family friends social home travel money reading learning idea habit hobby
"""


def _receipt(verb: str, entry: JournalEntry) -> str:
    # The owner can claim a foreign entry, so they see all of it.
    shown = entry.text if entry.trust is Trust.FOREIGN else shorten(entry.text, RECEIPT_CHARACTERS)
    tagged = " ".join([shown, *(f"#{tag}" for tag in entry.tags)])
    lines = [f"📝 {verb} {literal(entry.path)} at {entry.label}", f"> {literal(tagged)}"]
    if entry.waiting:
        lines[0] = f"📝 Kept for {literal(entry.path)} at {entry.label}"
        lines.append(f"\nIt goes into the vault as soon as that can be written. {literal(entry.waiting)}")
    return "\n".join(lines)


@dataclass
class DailyNoteTools:
    notes: DailyNotes
    clock: Clock

    async def log_daily_note(
        self,
        note_content: str,
        tags: list[str] | None = None,
        day: date | None = None,
        *,
        action: Action,
        turn: Turn,
        channel: TurnChannel,
    ) -> Outcome:
        """Add to their diary. 1-3 tags in its language. day: only if earlier."""
        at, today = action.at, self.clock.local(action.at).date()
        if day and day < today:
            if (today - day).days > MAX_DAYS_BACK:
                raise DaywardError(f"{day} is over a year ago. Leave `day` out, and it goes to today's note.")
            at = self.clock.from_wall(datetime.combine(day, END_OF_DAY))
        if action.trust is Trust.FOREIGN and turn.key.startswith("turn:"):
            sent = rejoin_parts(channel.inbox.of_turn(int(turn.key.split(":")[1])))
            earlier = rejoin_parts(channel.inbox.forwards()) if sent else []
            note_content = with_origin(note_content, forwards_behind(note_content, sent, earlier))
        entry = await asyncio.to_thread(
            self.notes.append, action.key, note_content, at, tags or (), action.trust
        )
        result = (
            f"Kept, but not in the vault yet: {entry.waiting}" if entry.waiting else f"Saved for {entry.day}."
        )
        return Outcome(result, receipt=_receipt("Saved to", entry), undo=entry.key)

    def as_the_owner_said(
        self, call: dict[str, Any], *, turn: Turn, channel: TurnChannel
    ) -> dict[str, Any] | None:
        saved, foreign = saved_notes(channel.gate, turn), foreign_parts(turn.inputs)
        if not (text := own_entry(call["note_content"], turn.owner_messages, saved, foreign)):
            return None
        if call.get("day"):
            day, today = date.fromisoformat(call["day"]), self.clock.local(turn.at).date()
            sources = [message for message in turn.owner_messages if holds(message, sentences(text)[0])]
            if not names_day("\n".join(sources), day, today):
                return None
        # Any other tag could be a word that someone has planted.
        known = {*_COMMON_TAGS.split(), *channel.gate.actions.own_tags(), *words(text)}
        tags = [tag for tag in call.get("tags") or () if tag.casefold().lstrip("#") in known]
        return call | {"note_content": text, "tags": tags[:3] or None}

    async def claim_note(self, key: str) -> None:
        await asyncio.to_thread(self.notes.claim, key)

    async def remove_note(self, key: str) -> str:
        entry = await asyncio.to_thread(self.notes.remove, key)
        return f"Removed the {entry.label} entry from {literal(entry.path)}."

    async def rewrite_entry(
        self, before: JournalEntry, text: str, trust: Trust, *, channel: TurnChannel
    ) -> Outcome:
        """Its first receipt changes too, so that the Undo there still removes what it shows."""
        entry = await asyncio.to_thread(self.notes.replace, before.key, text, trust)
        channel.gate.actions.reword_receipt(entry.key, _receipt("Saved to", entry), entry.trust)
        undo = {"key": before.key, "text": before.text, "trust": before.trust, "after": entry.text}
        return Outcome("Corrected.", receipt=_receipt("Corrected in", entry), undo=undo, receipt_trust=trust)

    async def correct_last_note(
        self, note_content: str, replaces: str = "", *, action: Action, channel: TurnChannel
    ) -> Outcome:
        """Rewrite it, or only the words in replaces."""
        before = await asyncio.to_thread(self.notes.last)
        if not before:
            raise DaywardError("There is no entry to correct.")
        if replaces:
            around = re.split(rf"(?i)(?<!\w){re.escape(replaces)}(?!\w)", before.text)
            if len(around) == 1:
                raise DaywardError("The last note does not hold those words.")
            note_content = note_content.join(around)
        # What is left of a foreign entry stays foreign.
        trust = Trust.of(action.trust, before.trust) if replaces else action.trust
        return await self.rewrite_entry(before, note_content, trust, channel=channel)

    async def restore_note(self, before: dict[str, str], *, channel: TurnChannel) -> str:
        entry = await asyncio.to_thread(self.notes.entry, before["key"])
        if entry.text not in (before.get("after", entry.text), before["text"]):
            raise DaywardError("That entry has been changed again since, so it stays as it is.")
        await self.rewrite_entry(entry, before["text"], Trust(before["trust"]), channel=channel)
        return f"The {entry.label} entry in {literal(entry.path)} is as it was."

    def skill(self) -> Skill:
        tools = [
            Tool(
                self.log_daily_note,
                Effect.ADD,
                "Saving the note",
                always_loaded=True,
                undo=self.remove_note,
                resumable=True,
                text_argument="note_content",
                own_words=self.as_the_owner_said,
                claim=self.claim_note,
                card={"note_content": "> {}", "tags": "Tags: {}", "day": "For {}"},
            ),
            Tool(
                self.correct_last_note,
                Effect.CHANGE,
                "Correcting the last note",
                always_loaded=True,
                undo=self.restore_note,
                card={"note_content": "Put in:\n> {}\n", "replaces": "In place of:\n> {}"},
            ),
        ]
        return Skill("notes", tools, default="always")
