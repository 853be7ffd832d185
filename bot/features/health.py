import asyncio

from bot.command import Ask, Command
from bot.questions import ask_until_valid, choose, parse_period
from services.core import Clock, DaywardError, Period, literal
from services.core.clock import describe_span
from services.core.outbox import Message, Outbox
from services.core.scheduler import Scheduler
from services.health.export import FORMS, export
from services.health.garmin.account import GarminAccount, Refused, Route
from services.health.history import HealthHistory
from services.health.sync import HealthSync

TRIES = 3
ROUTES = {"key": Route.KEY, "api key": Route.KEY, "login": Route.LOGIN}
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


def holds_secret(argument: str) -> bool:
    return argument.casefold() not in ROUTES


async def connect(
    argument: str, *, ask: Ask, health_sync: HealthSync, scheduler: Scheduler, outbox: Outbox
) -> str:
    account, route = health_sync.garmin, ROUTES.get(argument.strip().casefold())
    warning = NOT_KEPT if argument and not route else ""
    while not route:
        # Secret, in case the key is pasted right here.
        route = ROUTES.get((await ask(warning + WHICH_ROUTE, ("Key", "Login"), secret=True)).casefold())
    account.respect_pause(route)
    await (_with_key(ask, account) if route is Route.KEY else _with_login(ask, account, outbox))
    scheduler.request("health_sync")
    return "Garmin is connected. I am fetching your last year, newest days first, and will say when it is in."


async def _with_key(ask: Ask, account: GarminAccount) -> None:
    question = WHICH_KEY
    for _ in range(TRIES):
        try:
            return await asyncio.to_thread(account.connect_key, await ask(question, secret=True))
        except Refused as refusal:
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
        except Refused as refusal:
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
        except Refused as refusal:
            question = f"{refusal} Type it again, or /cancel."
    raise DaywardError(GAVE_UP)


async def disconnect(_: str, *, health_sync: HealthSync) -> str:
    account = health_sync.garmin
    if not (route := account.route):
        return "Garmin is not connected."
    await asyncio.to_thread(account.disconnect)
    if account.route:
        return "I still have the key in `GARMIN_PERSONAL_API_KEY`. Remove that setting, and restart me."
    revoke = " To revoke the key itself, use Garmin Connect's settings." if route is Route.KEY else ""
    return f"Garmin is disconnected, and its {route} is deleted here. Your history stays.{revoke}"


async def status(_: str, *, health_sync: HealthSync, health: HealthHistory, clock: Clock) -> str:
    today = clock.today()
    await health_sync.try_refresh(Period(today, today))
    lines = []
    for feed in health_sync.feeds:
        name = feed.source.name
        route = f" (by {health_sync.garmin.route})" if name == "Garmin" else ""
        state = f"⚠️ {feed.failure}" if feed.failure else "working."
        backfill = " Older days are still being fetched." if feed.pending and not feed.failure else ""
        lines.append(f"**{name}**{route}: {literal(state)} {health_sync.last_read(feed)}{backfill}")
    if not lines:
        lines.append("Garmin is not connected. /connect_garmin sets it up.")
    if synced_at := health_sync.watch_synced_at:
        lines.append(f"**Watch:** synced {describe_span(clock.now() - synced_at)} ago")
    if year := await asyncio.to_thread(health.days, Period.ending(today, 365)):
        lines.append(f"**History:** {len(year)} of the last 365 days, up to {max(year)}")
    return "\n".join(lines)


async def export_health(
    _: str, *, ask: Ask, health_sync: HealthSync, health: HealthHistory, clock: Clock
) -> Message:
    question = "For which days? You can also type a first and a last day, as in 2027-01-01 2027-01-15."
    periods = ("7 days", "30 days", "365 days")
    period = await ask_until_valid(ask, question, lambda text: parse_period(text, clock), periods)
    form = await choose(ask, "In which format? Raw JSON adds every intraday sample.", list(FORMS))
    behind = await health_sync.try_refresh(period)
    file = await asyncio.to_thread(export, health, period, form)
    warning = f"\n\n⚠️ {literal(behind)}" if behind else ""
    return Message(f"Your health data from {period.first} to {period.last}.{warning}", file=file)


CONNECT = Command(
    name="connect_garmin",
    description="Connect Garmin, by key or login",
    run=connect,
    holds_secret=holds_secret,
)
STATUS = Command(name="garmin_status", description="Whether health data is arriving", run=status)
DISCONNECT = Command(name="disconnect_garmin", description="Delete the Garmin key or login", run=disconnect)
EXPORT = Command(name="garmin_export", description="Your health data as a file", run=export_health)
