"""Figures from a watch."""

import asyncio
from datetime import date

from bot.checks import Check, in_thread
from bot.command import Ask, Command, Invocation, Purpose, Tap
from bot.core import Core
from bot.feature import Feature
from bot.questions import ask_until_valid, choose
from bot.welcome_step import WelcomeLine, WelcomeStep
from scheduled_tasks.health import health_sync_job
from services.core import Clock, DaywardError, Period, describe_span, literal, long_date, short_date
from services.core.days import Look, read_day, read_period
from services.core.outbox import Button, Message, Outbox
from services.health.adapters import health_briefing, health_context, health_factors, workout_factors
from services.health.day import health_day
from services.health.export import FORMS, export
from services.health.garmin.account import GarminAccount, LoginRefused, Route
from services.health.garmin.influx_source import InfluxSource
from services.health.history import HealthHistory
from services.health.sync import HealthSync
from services.health.tables import health_tables
from services.importing.folder import ImportFolder
from services.importing.format import Format

TRIES = 3
ROUTES = {"key": Route.KEY, "api key": Route.KEY, "login": Route.LOGIN}
HOW_TO_EXPORT = (
    "Export your data in the other app, and send me the file as it is. I read Apple Health, Fitbit, Garmin,"
    " Oura and WHOOP, several diary apps, and any CSV with a `date` column.\n\n"
    "Telegram lets me fetch 20 MB. For a larger file, run `dayward import PATH` on my machine."
)
WHICH_ROUTE = (
    "How shall I connect to Garmin?\n\n"
    "- **Key** is official, read-only, and needs no password.\n"
    "- **Login** also gives stress through the day and your lifestyle journal. It is unofficial, and Garmin"
    " breaks it now and then."
)
WHICH_KEY = (
    "Create a key at https://connect.garmin.com/app/settings/personalApiToken and paste it here within"
    " 10 minutes. I will delete your message."
)
GAVE_UP = "Garmin refused three times, so nothing has changed. To try again, send /connect_garmin first."
NOT_KEPT = "I have neither used nor kept what followed the command, as it may be a secret.\n\n"


def _formats(health: HealthHistory, clock: Clock) -> list[Format]:
    from services.health.imports.apple_health import apple_health_format
    from services.health.imports.auto_export import auto_export_format
    from services.health.imports.daily_table import daily_table_format
    from services.health.imports.garmin_export import garmin_export_format
    from services.health.imports.grafana_export import grafana_export_format
    from services.health.imports.makers import WATCH_EXPORTS

    return [
        apple_health_format(health, clock),
        auto_export_format(health, clock),
        garmin_export_format(health, clock),
        grafana_export_format(health, clock),
        *(watch.as_format(health, clock) for watch in WATCH_EXPORTS),
        daily_table_format(health),
    ]


def holds_secret(argument: str) -> bool:
    return argument.casefold() not in ROUTES


async def _with_key(ask: Ask, account: GarminAccount) -> None:
    question = WHICH_KEY
    for _ in range(TRIES):
        try:
            return await asyncio.to_thread(account.connect_key, await ask(question, secret=True))
        except LoginRefused as refusal:
            question = f"{refusal} Paste it again, or /cancel."
    raise DaywardError(GAVE_UP)


async def _with_login(ask: Ask, account: GarminAccount, outbox: Outbox) -> None:
    again = ""
    for _ in range(TRIES):
        email = await ask(f"{again}Your Garmin e-mail address?", secret=True)
        password = await ask("Your password? I will delete the message, and keep no password.", secret=True)
        outbox.put(Message("Signing in. That can take a minute; send no code until I ask for it."))
        try:
            login = await asyncio.to_thread(account.start_login, email, password)
            break
        except LoginRefused as refusal:
            again = f"{refusal} "
    else:
        raise DaywardError(GAVE_UP)
    if not login.needs_code:
        return await asyncio.to_thread(account.finish_login, login)
    question = "Garmin has sent you a code. What is it?"
    for _ in range(TRIES):
        code = (await ask(question, secret=True)).replace(" ", "")
        try:
            return await asyncio.to_thread(account.finish_login, login, code)
        except LoginRefused as refusal:
            question = f"{refusal} Type it again, or /cancel."
    raise DaywardError(GAVE_UP)


class HealthFeature(Feature):
    def __init__(self, core: Core, import_folder: ImportFolder) -> None:
        self.scheduler, self.clock = core.scheduler, core.clock
        self.health = health = HealthHistory(core.db, core.clock)
        self.health_sync = sync = HealthSync(core.settings, core.db, core.clock, health)
        commands: list[Command | Tap] = [
            Command(
                "connect_garmin",
                "Connect Garmin, by key or login",
                self.connect,
                holds_secret=holds_secret,
                takes_text=True,
                asks=True,
            ),
            Tap("connect_garmin", self.connect, asks=True),
            Tap("how_to_export", lambda _: HOW_TO_EXPORT),
            Command("garmin_status", "Whether health data is arriving", self.status),
            Command("disconnect_garmin", "Delete the Garmin key or login", self.disconnect),
            Command("garmin_export", "Your health data as a file", self.export_health, asks=True),
            Command("new_watch", "Start a new baseline, today or on a day", self.new_watch, takes_text=True),
            Tap("forget_watch", self.forget_watch, once=True),
            Command("same_watch", "Say that a new source is the same watch", self.same_watch),
            Tap("part_watches", self.part_watches, once=True),
        ]
        addresses = {InfluxSource.name: core.settings.influxdb_url}
        super().__init__(
            purpose=Purpose.SOURCES,
            welcome=[WelcomeStep("Watch", self.welcome_line)],
            commands=commands,
            jobs=[health_sync_job(sync, core.clock, core.outbox)],
            context=[health_context(health, sync, core.clock)],
            day=[health_day(health, sync)],
            tables=health_tables(health),
            factor_sources=[health_factors(health), workout_factors(health, core.clock)],
            formats=lambda: _formats(health, core.clock),
            briefing=[health_briefing(health, sync, import_folder, core.settings, core.clock)],
            read_checks=lambda: [
                Check(it.source.name, in_thread(it.source.check), address=addresses.get(it.source.name))
                for it in sync.feeds
            ],
        )

    def welcome_line(self) -> WelcomeLine:
        sync = self.health_sync
        if latest := self.health.latest(self.clock.today()):
            source = f"{sync.names}, with figures" if sync.configured else "imported figures"
            text = f"{source} up to {short_date(latest, weekday=False, year=True)}."
            return WelcomeLine(text, is_done=True)
        if sync.configured:
            return WelcomeLine(f"{sync.names} has sent no figures yet. /garmin\\_status says why.")
        return WelcomeLine(
            "optional. Connect Garmin, or send an export of a watch or diary app.",
            buttons=[Button("Connect Garmin", "connect_garmin"), Button("Send an export", "how_to_export")],
        )

    async def connect(self, call: Invocation) -> str:
        account, route = self.health_sync.garmin, ROUTES.get(call.text.strip().casefold())
        warning = NOT_KEPT if call.text and not route else ""
        while not route:
            # Secret, in case the key is pasted right here.
            route = ROUTES.get(
                (await call.ask(warning + WHICH_ROUTE, ("Key", "Login"), secret=True)).casefold()
            )
        account.respect_pause(route)
        if route is Route.KEY:
            await _with_key(call.ask, account)
        else:
            await _with_login(call.ask, account, call.channel.outbox)
        self.scheduler.request("health_sync")
        return (
            "Garmin is connected. I am fetching your last year, newest days first,"
            " and will say when it is in."
        )

    async def disconnect(self, _: Invocation) -> str:
        account = self.health_sync.garmin
        if not (route := account.route):
            return "Garmin is not connected."
        await asyncio.to_thread(account.disconnect)
        if account.route:
            return "I still have the key in `GARMIN_PERSONAL_API_KEY`. Remove that setting, and restart me."
        revoke = " To revoke the key itself, use Garmin Connect's settings." if route is Route.KEY else ""
        return f"Garmin is disconnected, and its {route} is deleted here. Your history stays.{revoke}"

    async def status(self, _: Invocation) -> str:
        today = self.clock.today()
        await self.health_sync.try_refresh(Period(today, today))
        lines = []
        for feed in self.health_sync.feeds:
            name = feed.source.name
            route = f" (by {self.health_sync.garmin.route})" if name == "Garmin" else ""
            state = f"⚠️ {feed.failure}" if feed.failure else "working."
            backfill = " Older days are still being fetched." if feed.pending and not feed.failure else ""
            lines.append(f"**{name}**{route}: {literal(state)} {self.health_sync.last_read(feed)}{backfill}")
        if not lines:
            lines.append("Garmin is not connected. /connect_garmin sets it up.")
        if synced_at := self.health_sync.watch_synced_at:
            lines.append(f"**Watch:** synced {describe_span(self.clock.now() - synced_at)} ago")
        if year := await asyncio.to_thread(self.health.days, Period.ending(today, 365)):
            lines.append(f"**History:** {len(year)} of the last 365 days, up to {max(year)}")
        return "\n".join(lines)

    async def export_health(self, call: Invocation) -> Message:
        question = "For which days? You can also type a first and a last day, as in 2027-01-01 2027-01-15."
        periods = ("7 days", "30 days", "365 days")
        period = await ask_until_valid(
            call.ask, question, lambda text: read_period(text, self.clock.today(), Look.BACK), periods
        )
        form = await choose(call.ask, "In which format? Raw JSON adds every intraday sample.", list(FORMS))
        behind = await self.health_sync.try_refresh(period)
        file = await asyncio.to_thread(export, self.health, period, form)
        warning = f"\n\n⚠️ {literal(behind)}" if behind else ""
        return Message(f"Your health data from {period.first} to {period.last}.{warning}", file=file)

    def new_watch(self, call: Invocation) -> Message:
        today = self.clock.today()
        day = read_day(call.text, today, Look.BACK) if call.text.strip() else today
        if day > today:
            raise DaywardError("That day is still to come. Tell me once you wear the watch.")
        self.health.announce_watch(day)
        text = (
            f"Noted: a new watch since {long_date(day)}. Its figures get a baseline of their own,"
            " and the step from the old one makes no alert or finding."
        )
        return Message(text, ((Button("Undo", "forget_watch", str(day)),),))

    def forget_watch(self, call: Invocation) -> str:
        self.health.announce_watch(date.fromisoformat(call.text), withdraw=True)
        return "The days before and after count as one watch's again."

    def same_watch(self, call: Invocation) -> Message | str:
        if not (changes := self.health.watch_changes()):
            return "All your figures count as one watch's already."
        maker = self.health.join_watches(changes[-1])
        text = f"Noted: the figures before and since {long_date(changes[-1])} share one baseline."
        return Message(text, ((Button("Undo", "part_watches", maker),),))

    def part_watches(self, call: Invocation) -> str:
        self.health.part_watches(call.text)
        return "The two sources have a baseline each again."


setup = HealthFeature
