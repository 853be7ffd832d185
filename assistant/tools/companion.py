"""The companion's journal, lantern and timeout, and what they add to a prompt."""

import asyncio
import logging
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from typing import Literal

from assistant.prompting import Prompter, PromptLines
from assistant.tool import Action, Effect, Outcome, Plan, Skill, Tool
from assistant.tools.arguments import given
from assistant.tools.vault.writing import undo_change
from assistant.turn import Turn
from services.companion.journal import CompanionJournal, Kind, Subject, checked_entry, checked_pin
from services.companion.lantern import Lantern
from services.companion.timeout import Mode, Timeout
from services.core import Clock, DaywardError, Trust, literal, shorten
from services.vault.changes import Changes

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 1
MAX_READ = 8
RECEIPT_CHARACTERS = 300
MAX_REASON_CHARACTERS = 300


@dataclass(frozen=True)
class Companion:
    prompter: Prompter
    journal: CompanionJournal
    lantern: Lantern
    timeout: Timeout

    async def prompt_lines(self, turn: Turn, message: str) -> PromptLines:
        return PromptLines(await self.pinned(), self.state())

    def state(self) -> list[str]:
        """What changes from turn to turn, for the prompt's end."""
        lantern = self.lantern.read()[0] if self.prompter.skills.is_on("lantern") else ""
        timeout = "You are in a timeout: be brief, but help if it matters." if self.timeout.current() else ""
        return [f"[{line}]" for line in (lantern, timeout) if line]

    async def pinned(self) -> list[str]:
        if not self.prompter.skills.is_on("journal"):
            return []
        try:
            return await asyncio.wait_for(asyncio.to_thread(self.journal.pinned), TIMEOUT_SECONDS)
        except (DaywardError, TimeoutError) as error:
            log.warning("The pinned journal is left out: %s", str(error) or "too slow")
            return []


async def _plan_change(
    action: Literal["pin", "resolve", "rewrite"],
    subject: Subject | None = None,
    text: str | None = None,
    entry_name: str | None = None,
) -> Plan:
    if action == "resolve":
        name = given(entry_name, "entry_name")
        card = f"**Mark this thread as resolved**\n> {literal(name)}"
        return Plan({"entry_name": name}, card=card, card_trust=Trust.OWNER)
    if action == "rewrite":
        name, text = given(entry_name, "entry_name"), given(checked_entry(text or "") or None, "text")
        card = f"**Rewrite the journal entry {literal(name)}**\n> {literal(text)}"
        return Plan({"entry_name": name, "text": text}, card=card, card_trust=Trust.OWNER)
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
        are, the owner, or your relationship) with a short `text`. resolve: close the open thread or
        follow-up `entry_name`. rewrite: replace the words of `entry_name` with `text`."""
        if subject:
            await asyncio.to_thread(self.journal.pin, action.key, subject, text)
            return Outcome(
                "Pinned.", receipt=f"📌 Pinned about {subject}\n> {literal(text)}", undo=action.key
            )
        if text:
            await asyncio.to_thread(self.journal.rewrite, action.key, entry_name, text, action.trust)
            receipt = f"📓 Rewrote {literal(entry_name)}\n> {literal(shorten(text, RECEIPT_CHARACTERS))}"
            return Outcome("Rewritten.", receipt=receipt, undo=action.key)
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


def lantern_skill(lantern: Lantern) -> Skill:
    async def set_lantern(
        mood: str = "",
        mode: str = "",
        focus: str = "",
        note: str = "",
        open_thread: str = "",
        *,
        action: Action,
    ) -> Outcome:
        """Set your lantern, your own present state of mind, which later prompts show you. A few words each.
        With nothing given, it is dimmed."""
        parts = {"mode": mode, "mood": mood, "focus": focus, "note": note, "open thread": open_thread}
        text = "; ".join(f"{name}: {' '.join(part.split())}" for name, part in parts.items() if part.strip())
        lantern.set(action.key, text, action.trust)
        aside = " Prompts will not show this, as outside text was read." * (action.trust is Trust.FOREIGN)
        return Outcome(f"Done.{aside}", receipt=f"🏮 {literal(text) or 'Dimmed.'}", undo=action.key)

    async def read_lantern() -> Outcome:
        """Read your lantern: your own mood and focus, as you last set them."""
        text, trust = lantern.read(foreign_too=True)
        return Outcome(text or "The lantern is not lit.", trust)

    async def take_back(key: str) -> str:
        lantern.take_back(key)
        return "The lantern is as it was."

    tools = [
        Tool(
            set_lantern,
            Effect.ADD,
            "Setting my lantern",
            keywords="light feeling companion dim clear off reset",
            prompt_line="You have your own journal and lantern (mood).",
            undo=take_back,
            resumable=True,
        ),
        Tool(read_lantern, Effect.READ, "Reading my lantern", keywords="feeling"),
    ]
    return Skill("lantern", tools)


def timeout_skill(timeout: Timeout, clock: Clock) -> Skill:
    async def take_timeout(mode: Mode, reason: str, hours: Literal["1", "4", "12"] = "1") -> Outcome:
        """Step back from a conversation that stays cruel or abusive. soft: you still answer, under a banner.
        hard: you do not answer at all. Never when the owner is upset, in danger or merely disagrees."""
        pause = timeout.start(mode, clock.now() + timedelta(hours=int(hours)), reason[:MAX_REASON_CHARACTERS])
        return Outcome("The timeout has begun.", receipt=f"{pause.banner}\n> {literal(pause.reason)}")

    # A change, so that someone else's text cannot silence the assistant without a tap.
    tool = Tool(
        take_timeout,
        Effect.CHANGE,
        "Taking a timeout",
        card={
            "mode": "A {} one: in a soft one I still answer, in a hard one I do not",
            "reason": "> {}",
            "hours": "For {} h",
        },
        keywords="break pause disengage boundary insult space",
        prompt_line="If abused, you may take_timeout.",
        resumable=True,
    )
    return Skill("timeout", [tool], default="off")
