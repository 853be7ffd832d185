from dataclasses import dataclass
from datetime import datetime

from bot.command import Command, Invocation, Tap
from config import Settings
from services.core import Clock, literal
from services.core.outages import Outages
from services.core.scheduler import Scheduler
from services.core.usage import Usage
from services.core.wording import describe_moment, describe_span
from services.health.history import HealthHistory


@dataclass
class StatusCommands:
    settings: Settings
    clock: Clock
    started_at: datetime
    usage: Usage
    health: HealthHistory
    scheduler: Scheduler
    outages: Outages

    def status(self, call: Invocation) -> str:
        quiet_from, quiet_until = self.settings.quiet_hours
        quiet_hours = f"{quiet_from:%H:%M} to {quiet_until:%H:%M}" if quiet_from != quiet_until else "off"
        limit = f" of {self.usage.daily_limit:,}" if self.usage.daily_limit else ""
        facts = {
            "Running for": describe_span(self.clock.now() - self.started_at),
            "Model": self.settings.llm_model or "none, so messages are saved as notes",
            "Tokens today": f"{self.usage.tokens_today():,}{limit}",
            "Vault": self.settings.vault_path.name,
            "Health data": f"up to {last_day}"
            if (last_day := self.health.latest(self.clock.today()))
            else "none yet",
            "Next briefing": describe_moment(self.scheduler.status("morning_briefing").next_run, self.clock),
            "Time zone": str(self.clock.zone()),
            "Quiet": "on until you send /quiet" if call.channel.outbox.quiet else quiet_hours,
        }
        problems = [
            f"Since {describe_moment(outage.since, self.clock)}: {outage.cause}"
            for outage in self.outages.current()
        ]
        if parked := call.channel.outbox.count_parked():
            problems.append(f"Messages that Telegram refused: {parked}. /resend tries them again.")
        lines = [f"**{name}:** {literal(fact)}" for name, fact in facts.items()]
        return "\n".join([*lines, "", *(f"⚠️ {literal(problem)}" for problem in problems)])

    def commands(self) -> list[Command | Tap]:
        return [
            Command("status", "What is working, and what is not", self.status),
            Command("ping", "Check that I am running", lambda _: "Pong."),
        ]
