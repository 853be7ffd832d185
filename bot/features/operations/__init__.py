"""Running the bot from the phone: settings, logs, jobs, backups and updates."""

import asyncio
from datetime import timedelta

from assistant.models.providers import configured_endpoints
from assistant.tools.operations import timezone_skill
from assistant.turn import Profile, Turn
from bot.checks import Check, in_thread
from bot.command import Command, Invocation, Purpose, Reply, Tap
from bot.core import Core
from bot.dashboard_part import DashboardPart
from bot.doctor.relay import answering_doctor
from bot.feature import Feature, TelegramPart
from bot.features.operations.setting_changes import SettingChangeCommands
from bot.features.operations.settings import SettingsCommands
from scheduled_tasks.operations import backup_job, housekeeping_job, update_job
from services.core import DaywardError, Trust, counted, literal
from services.core.factor_source import spoken
from services.core.locks import file_lock, is_locked
from services.core.outbox import Button, File, Message
from services.core.scheduler import Daemon, Scheduler
from services.core.usage import TokenUsage
from services.core.wording import describe_day, describe_moment, describe_span
from services.health.history import HealthHistory
from services.operations.env_file import EnvFile
from services.operations.logs import log_tail
from services.operations.secrets import Reveals, WaitingChanges
from services.operations.update import CHECKOUT, UPDATING, Updater
from services.reminders.zones import find_zone, move, time_in

SUMMARY = Profile("log_summary", background=True)
USUAL_LINES, MAX_LINES = 100, 5_000
MAX_CHARACTERS = 12_000


def run_job(name: str, scheduler: Scheduler) -> str:
    title = scheduler.job(name).title
    return f"Running: {title}…" if scheduler.request(name) else f"{title} is already running."


def quiet(call: Invocation) -> str:
    wanted = {"": not call.channel.outbox.quiet, "on": True, "off": False}.get(call.text.lower())
    if wanted is None:
        raise DaywardError("Send /quiet to switch, or /quiet on, or /quiet off.")
    call.channel.outbox.set_quiet(wanted)
    if wanted:
        return "🔕 Quiet is on: no briefing or notices until you send /quiet again. I still answer you."
    return "🔔 Quiet is off."


def _block(title: str, spending: list[TokenUsage]) -> str:
    lines = [f"**{title}: {sum(spent.tokens for spent in spending):,} tokens**"]
    for spent in spending:
        cached = f" ({spent.cached_tokens:,} cached)" if spent.cached_tokens else ""
        calls = counted(spent.calls, "call", grouped=True)
        tokens = f"{spent.input_tokens:,} in{cached}, {spent.output_tokens:,} out"
        lines.append(f"- {spoken(spent.purpose)}: {tokens}, {calls}")
    return "\n".join(lines)


class OperationsFeature(Feature):
    def __init__(self, core: Core, health: HealthHistory) -> None:
        self.scheduler, self.clock, self.settings = core.scheduler, core.clock, core.settings
        self.started_at, self.usage, self.health = core.started_at, core.usage, health
        self.outages, self.features_status = core.outages, core.each(lambda it: it.status_lines().items())
        self.env_file = EnvFile(core.settings, configured_endpoints)
        self.restarter, self.reveals = core.restarter, Reveals()
        updater = Updater(CHECKOUT, core.settings, core.db, self.env_file)
        commands: list[Command | Tap] = [
            Command("scheduled_jobs", "See the jobs, and run one now", self.list_jobs),
            Tap("job", self.show_job),
            Tap("run_job", lambda call: run_job(call.text, self.scheduler)),
            Command("get_logs", "Send the end of the log: [LINES]", self.get_logs, takes_text=True),
            Command(
                "quiet", "Pause or resume messages that I start", quiet, takes_text=True, purpose=Purpose.CHAT
            ),
            Command("restart", "Restart with the saved settings", self.restart),
            *SettingChangeCommands(self.env_file, WaitingChanges(core.clock)).commands(),
            *SettingsCommands(self.env_file, self.reveals).commands(),
            Command("status", "What is working, and what is not", self.status),
            Command("ping", "Check that I am running", lambda _: "Pong."),
            Command("timezone", "See or change the time zone you are in", self.timezone, takes_text=True),
            Command("usage", "Tokens used, by purpose", self.show_usage),
        ]

        def on_telegram() -> TelegramPart:
            from bot.features.operations.on_telegram import part

            return part(core, self.reveals)

        super().__init__(
            purpose=Purpose.UPKEEP,
            skills=[timezone_skill(core.clock)],
            commands=commands,
            jobs=[
                backup_job(core.settings, core.clock),
                housekeeping_job(
                    core.settings, core.channel.inbox, core.outbox, core.events, core.channel.gate
                ),
                update_job(updater, self.restarter),
                Daemon("renewal", core.renewal.watch),
                answering_doctor(core.doctor, core.db, core.settings),
            ],
            checks=[Check("Backup", None, live=in_thread(self.try_backup), when=lambda it: it.backups_kept)],
            dashboard=self.dashboard_part,
            telegram=on_telegram,
        )

    def dashboard_part(self) -> DashboardPart:
        from bot.features.operations.pages import PAGES

        return PAGES

    def try_backup(self) -> str:
        from services.operations.backup import try_backup

        return try_backup(self.settings)

    def list_jobs(self, _: Invocation) -> Message:
        statuses = self.scheduler.statuses()
        lines = [
            f"- {status.job.title}: {describe_moment(status.next_run, self.clock)}{' ⚠️' * status.last_failed}"
            for status in statuses
        ]
        buttons = tuple((Button(status.job.title, "job", status.job.name),) for status in statuses)
        return Message("\n".join(["**Scheduled jobs**, with their next runs", *lines]), buttons)

    def show_job(self, call: Invocation) -> Message:
        status = self.scheduler.status(call.text)
        facts = [f"**{label}:** {literal(fact)}" for label, fact in status.facts(self.clock).items()]
        text = "\n".join([f"**{status.job.title}**", status.job.description, "", *facts])
        return Message(text, ((Button("Run now", "run_job", call.text),),))

    async def get_logs(self, call: Invocation) -> Reply:
        typed = call.text
        count = (int(typed) if typed.isdecimal() and len(typed) < 9 else 0) if typed else USUAL_LINES
        if not 1 <= count <= MAX_LINES:
            raise DaywardError(f"Give a number of lines from 1 to {MAX_LINES}, such as /get_logs 200.")
        lines = await asyncio.to_thread(log_tail, self.settings, count, self.env_file.secrets())
        if not lines:
            return "The log is empty."
        # It goes first and by itself, as the model may be the very thing that is failing.
        file = File("dayward-log.txt", "\n".join(lines).encode() + b"\n")
        caption = f"Lines from the end of the log: {len(lines)}. Secrets are masked."
        call.channel.outbox.put(
            Message(caption, trust=Trust.FOREIGN, topic=call.key, file=file), cooldown=timedelta(days=1)
        )
        if not call.channel.runner.endpoints:
            return None
        private = [folder.casefold() for folder in self.settings.private_folders]
        material = "\n".join(
            line for line in lines if not any(folder in line.casefold() for folder in private)
        )
        turn = Turn(call.key, self.clock.now(), trust=Trust.FOREIGN)
        try:
            summary = await call.channel.runner.ask(
                SUMMARY, turn, f"<log>\n{material[-MAX_CHARACTERS:]}\n</log>"
            )
        except DaywardError as error:
            return f"There is no summary. {literal(str(error))}"
        # As plain text, so that a line planted in the log cannot become a disguised link.
        return Message("\n".join(map(literal, summary.splitlines())), trust=Trust.FOREIGN)

    def restart(self, _: Invocation) -> str:
        """Not async, so that the request is stored in the transaction that finishes its update."""
        if fault := self.env_file.fault():
            advice = "/set_env and /unset_env can mend a setting."
            raise DaywardError(f"I am not restarting, as I would not come back. {fault} {advice}")
        if not is_locked(self.settings.lock_path("bot")):
            raise DaywardError("The bot is not running. ./run-bot.sh starts it.")
        with file_lock(self.settings.lock_path("update"), if_busy=UPDATING):
            self.restarter.request("✅ I am back.")
        return "Restarting. I will say when I am back."

    def status(self, call: Invocation) -> str:
        quiet_from, quiet_until = self.settings.quiet_hours
        quiet_hours = f"{quiet_from:%H:%M} to {quiet_until:%H:%M}" if quiet_from != quiet_until else "off"
        limit = f" of {self.usage.daily_limit:,}" if self.usage.daily_limit else ""
        last_day = self.health.latest(self.clock.today())
        facts = {
            "Running for": describe_span(self.clock.now() - self.started_at),
            "Model": self.settings.llm_model or "none, so messages are saved as notes",
            "Tokens today": f"{self.usage.tokens_today():,}{limit}",
            "Vault": self.settings.vault_path.name,
            "Health data": f"up to {describe_day(last_day, self.clock.today())}" if last_day else "none yet",
            "Next briefing": describe_moment(self.scheduler.status("morning_briefing").next_run, self.clock),
            **dict(self.features_status()),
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

    def timezone(self, call: Invocation) -> Message | str:
        home, current = self.clock.home, self.clock.zone()
        zone = home if call.text.lower() == "home" else find_zone(call.text) if call.text else current
        if zone != current:
            return Message(move(zone, call.sent_at, self.clock), label="change of time zone")
        advice = "/timezone Tokyo" if zone == home else f"/timezone home ({literal(home.key)})"
        return f"🌍 Your time zone is {time_in(zone, self.clock)}. To change it, send for example {advice}."

    def show_usage(self, _: Invocation) -> str:
        today, tokens = self.clock.today(), self.usage.daily_limit
        limit = f"The daily limit is {tokens:,}." if tokens else "There is no daily limit."
        month = self.usage.since(today - timedelta(days=29))
        return "\n\n".join([_block("Today", self.usage.since(today)), _block("Last 30 days", month), limit])


setup = OperationsFeature
