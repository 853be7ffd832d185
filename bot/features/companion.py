"""The journal, the lantern, the timeout and the heartbeat."""

from assistant.tools.companion import Companion, JournalTools, lantern_skill, timeout_skill
from bot.checks import Check, in_thread
from bot.command import Command, Invocation, Purpose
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


class CompanionFeature(Feature):
    def __init__(self, core: Core, vault_changes: Changes, alerts: Alerts) -> None:
        self.journal = CompanionJournal(core.vault, vault_changes, core.clock)
        self.lantern, self.timeout = Lantern(core.db, core.clock), Timeout(core.db, core.clock)
        self.heartbeat = Heartbeat(core.settings, core.db, core.clock, core.outbox, self.timeout)
        companion = Companion(core.prompter, self.journal, self.lantern, self.timeout)
        super().__init__(
            purpose=Purpose.CHAT,
            skills=[
                JournalTools(self.journal, vault_changes).skill(),
                lantern_skill(self.lantern),
                timeout_skill(self.timeout, core.clock),
            ],
            commands=[
                Command(
                    "timeout", "See or clear my timeout", self.show_or_clear, skill="timeout", takes_text=True
                )
            ],
            jobs=CompanionJobs(
                self.heartbeat,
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
            status_lines=lambda: {"Heartbeat": self.heartbeat.describe()},
            prompt=[companion.prompt_lines],
            pause=self.timeout.current,
            checks=[Check("Persona", in_thread(core.personas.check))],
        )

    def show_or_clear(self, call: Invocation) -> str:
        if call.text.lower() not in ("", "clear"):
            raise DaywardError("Send /timeout to see it, or /timeout clear to end it.")
        if not (pause := self.timeout.current()):
            return "I am not in a timeout."
        if not call.text:
            return f"{pause.banner}\n> {literal(pause.reason)}"
        self.timeout.clear()
        return "▶️ The timeout is over."


setup = CompanionFeature
