"""The journal, the lantern, the timeout and the heartbeat."""

from dataclasses import dataclass

from assistant.tools.companion import Companion, JournalTools, lantern_skill, timeout_skill
from bot.checks import Check, in_thread
from bot.command import Command, Invocation, Tap
from bot.core import Core
from bot.feature import Feature
from scheduled_tasks.companion import CompanionJobs
from services.alerts.sending import Alerts
from services.companion.heartbeat import Heartbeat
from services.companion.journal import CompanionJournal
from services.companion.lantern import Lantern
from services.companion.timeout import Timeout
from services.core import DaywardError, literal
from services.vault.changes import Changes


@dataclass
class CompanionCommands:
    timeout: Timeout

    def show_or_clear(self, call: Invocation) -> str:
        if call.text.lower() not in ("", "clear"):
            raise DaywardError("Send /timeout to see it, or /timeout clear to end it.")
        if not (pause := self.timeout.current()):
            return "I am not in a timeout."
        if not call.text:
            return f"{pause.banner}\n> {literal(pause.reason)}"
        self.timeout.clear()
        return "▶️ The timeout is over."

    def commands(self) -> list[Command | Tap]:
        return [Command("timeout", "See or clear my timeout", self.show_or_clear, takes_text=True)]


@dataclass(frozen=True, kw_only=True)
class CompanionFeature(Feature):
    journal: CompanionJournal
    lantern: Lantern
    timeout: Timeout
    heartbeat: Heartbeat


def setup(core: Core, vault_changes: Changes, alerts: Alerts) -> CompanionFeature:
    journal = CompanionJournal(core.vault, vault_changes, core.clock)
    lantern, timeout = Lantern(core.db, core.clock), Timeout(core.db, core.clock)
    heartbeat = Heartbeat(core.settings, core.db, core.clock, core.outbox, timeout)
    companion = Companion(core.prompter, journal, lantern, timeout)
    return CompanionFeature(
        journal=journal,
        lantern=lantern,
        timeout=timeout,
        heartbeat=heartbeat,
        skills=[
            JournalTools(journal, vault_changes).skill(),
            lantern_skill(lantern),
            timeout_skill(timeout, core.clock),
        ],
        commands=CompanionCommands(timeout).commands(),
        jobs=CompanionJobs(
            heartbeat,
            companion,
            core.life_context,
            core.channel.runner,
            core.usage,
            core.db,
            core.clock,
            core.outbox,
            core.history,
            alerts,
        ).jobs(),
        prompt=[companion.prompt_lines],
        pause=timeout.current,
        checks=[Check("Persona", in_thread(core.personas.check))],
    )
