"""The companion's own journal."""

import asyncio
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Literal

from assistant.tool import Action, Effect, Outcome, Plan, Skill, Tool
from assistant.tools.arguments import given
from assistant.tools.vault.writing import undo_change
from services.companion.journal import CompanionJournal, Kind, Subject, checked_pin
from services.core import Trust, literal, shorten
from services.vault.changes import Changes

MAX_READ = 8
RECEIPT_CHARACTERS = 300


async def _plan_change(
    action: Literal["pin", "resolve"],
    subject: Subject | None = None,
    text: str | None = None,
    entry_name: str | None = None,
) -> Plan:
    if action == "resolve":
        name = given(entry_name, "entry_name")
        card = f"**Mark this thread as resolved**\n> {literal(name)}"
        return Plan({"entry_name": name}, card=card, card_trust=Trust.OWNER)
    subject, text = given(subject, "subject"), checked_pin(given(text, "text"))
    card = f"**Pin this in every prompt, about: {subject}**\n> {literal(text)}"
    return Plan({"subject": subject, "text": text}, card=card, card_trust=Trust.OWNER)


@dataclass
class JournalTools:
    journal: CompanionJournal
    vault_changes: Changes

    async def write_journal(
        self, text: str, kind: Kind, why_it_mattered: str = "", *, action: Action
    ) -> Outcome:
        """Write a dated entry in your own journal, in your own voice. The owner's words go to
        log_daily_note."""
        path = await asyncio.to_thread(
            self.journal.write, action.key, kind, text, why_it_mattered, action.at, action.trust
        )
        shown = shorten(text, RECEIPT_CHARACTERS)
        return Outcome("Written.", receipt=f"📓 Wrote {literal(path)}\n> {literal(shown)}", undo=action.key)

    async def read_journal(
        self, kind: Kind | None = None, until: date | None = None, open_foreign: bool = False
    ) -> Outcome:
        """Read the latest entries of your own journal, or those up to a day. semantic_search finds any."""
        text, trust = await asyncio.to_thread(self.journal.latest, MAX_READ, kind, until, open_foreign)
        return Outcome(text or "There are no such entries.", trust, paths=(f"{self.journal.folder}/*",))

    async def change_journal(
        self, subject: Subject | None = None, text: str = "", entry_name: str = "", *, action: Action
    ) -> Outcome:
        """Change your own journal. pin: replace the note that every prompt shows you on a `subject` (who you
        are, the owner, or your relationship) with a `text` of up to 200 characters. resolve: close the open
        thread or follow-up `entry_name`."""
        if subject:
            await asyncio.to_thread(self.journal.pin, action.key, subject, text)
            return Outcome(
                "Pinned.", receipt=f"📌 Pinned about {subject}\n> {literal(text)}", undo=action.key
            )
        await asyncio.to_thread(self.journal.resolve, action.key, entry_name)
        return Outcome("Resolved.", receipt=f"📓 Resolved {literal(entry_name)}", undo=action.key)

    def skill(self) -> Skill:
        tools = [
            Tool(
                self.write_journal,
                Effect.ADD,
                "Writing in my journal",
                card={"text": "> {}", "kind": "", "why_it_mattered": "Why it mattered: {}"},
                keywords="entry reflect reflection thoughts impression companion",
                undo=partial(undo_change, self.vault_changes),
                resumable=True,
            ),
            Tool(
                self.read_journal,
                Effect.READ,
                "Reading my journal",
                keywords="reflections thoughts wrote open threads companion",
            ),
            Tool(
                self.change_journal,
                Effect.CHANGE,
                "Changing my journal",
                prepare=_plan_change,
                keywords="pinned identity yourself self companion settled",
                undo=partial(undo_change, self.vault_changes),
                resumable=True,
            ),
        ]
        return Skill("journal", tools)
