from datetime import datetime

from bot.command import Command
from bot.wording import describe_moment
from config import Settings
from services.core import Clock, literal
from services.core.clock import describe_span
from services.core.outages import Outages
from services.core.outbox import Outbox
from services.core.scheduler import Scheduler
from services.core.usage import Usage
from services.health.history import HealthHistory


def status(
    _: str,
    *,
    settings: Settings,
    clock: Clock,
    started_at: datetime,
    usage: Usage,
    health: HealthHistory,
    scheduler: Scheduler,
    outbox: Outbox,
    outages: Outages,
) -> str:
    quiet_from, quiet_until = settings.quiet_hours
    quiet_hours = f"{quiet_from:%H:%M} to {quiet_until:%H:%M}" if quiet_from != quiet_until else "off"
    limit = f" of {usage.daily_limit:,}" if usage.daily_limit else ""
    facts = {
        "Running for": describe_span(clock.now() - started_at),
        "Model": settings.llm_model or "none, so messages are saved as notes",
        "Tokens today": f"{usage.tokens_today():,}{limit}",
        "Vault": settings.vault_path.name,
        "Health data": f"up to {last_day}" if (last_day := health.latest(clock.today())) else "none yet",
        "Next briefing": describe_moment(scheduler.status("morning_briefing").next_run, clock),
        "Time zone": str(clock.zone()),
        "Quiet": "on until you send /quiet" if outbox.quiet else quiet_hours,
    }
    problems = [
        f"Since {describe_moment(outage.since, clock)}: {outage.cause}" for outage in outages.current()
    ]
    if parked := outbox.count_parked():
        problems.append(f"Messages that Telegram refused: {parked}. /resend tries them again.")
    lines = [f"**{name}:** {literal(fact)}" for name, fact in facts.items()]
    return "\n".join([*lines, "", *(f"⚠️ {literal(problem)}" for problem in problems)])


STATUS = Command(name="status", description="What is working, and what is not", run=status)
PING = Command(name="ping", description="Check that I am running", run=lambda _: "Pong.")
