"""The running bot: its workers, each on a stored queue, in one event loop."""

import asyncio
import logging
import signal
from contextlib import suppress
from functools import partial

from telegram import Bot, BotCommand
from telegram.error import TelegramError

import scheduled_tasks
from bot.app import App
from bot.telegram.client import make_bot, pause_after
from bot.telegram.damage import release_held_updates
from bot.telegram.drafts import Drafts
from bot.telegram.opener import Opener
from bot.telegram.poller import Poller
from bot.telegram.router import Router
from bot.telegram.secrets import SecretSender
from bot.telegram.sender import Sender
from bot.telegram.voice import Listener
from bot.wiring.dashboard import PORT_OUTAGE
from services.core import DaywardError, explain
from services.core.scheduler import Daemon
from services.core.tasks import spawn
from services.operations.restart import replace_process
from services.plugins import discover

log = logging.getLogger(__name__)

HEAD_START_SECONDS = 1
RESTART_SECONDS = 60
STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)


async def serve(app: App) -> None:
    """Run until a signal or a restart. Stopping needs no care, as everything unfinished is stored."""
    # Begun first, so that it overlaps with reading the certificates.
    loading = spawn(_load_model(app))
    await asyncio.sleep(0)
    bot, owner_id = make_bot(app.settings), app.settings.my_telegram_user_id
    if not owner_id:
        raise DaywardError("MY_TELEGRAM_USER_ID is not set. Run `dayward init`.")
    router = Router(bot, app)
    sender = Sender(bot, owner_id, app.outbox, app.reads_aloud)
    listener = Listener(
        bot,
        app.settings.dayward_home / "recordings",
        app.db,
        app.inbox,
        app.outbox,
        app.transcriber,
        app.foreground,
        Drafts(bot, owner_id).show,
    )
    answer_next = partial(app.conversation.answer_next, Drafts(bot, owner_id).show)

    def stored() -> None:
        router.bell.ring()
        sender.owner_wrote()

    app.restarter.announce_return()
    await app.recover()
    poller = Poller(bot, owner_id, app.db, app.clock, app.inbox, app.outages)
    release_held_updates(app.settings, poller)
    warm = asyncio.Event()
    dashboard = asyncio.create_task(_serve_dashboard(app, warm))
    workers = asyncio.gather(
        poller.serve(stored),
        router.bell.serve(router.route_next),
        app.inbox.recording_bell.serve(listener.hear_next),
        app.inbox.file_bell.serve(Opener(bot, app, Drafts(bot, owner_id).show).open_next),
        app.inbox.turn_bell.serve(answer_next),
        app.outbox.bell.serve(sender.send_next),
        SecretSender(bot, owner_id, app.db, app.outbox, app.reveals).serve(),
        _warm_up(app, loading, warm),
        dashboard,
        _publish_menu(bot, app),
    )
    restart = spawn(app.restarter.until_due())
    restart.add_done_callback(lambda _: workers.cancel())
    for number in STOP_SIGNALS:
        asyncio.get_running_loop().add_signal_handler(number, workers.cancel)
    log.info("Dayward is running. Its data is in %s", app.settings.dayward_home)
    with suppress(asyncio.CancelledError):
        await workers
    await asyncio.wait([dashboard], timeout=3)  # It closes its connections first.
    if restart.done():
        log.info("Restarting")
        # A signal that comes while winding down must still stop the bot.
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        await replace_process()
    log.info("Stopped")


async def _load_model(app: App) -> None:
    if "main" in app.runner.endpoints:
        await app.runner.load(app.runner.endpoints["main"])


async def _warm_up(app: App, loading: asyncio.Task[None], warm: asyncio.Event) -> None:
    await loading
    # Messages that waited through the start are answered before any background work begins.
    await asyncio.sleep(HEAD_START_SECONDS)
    warm.set()
    await asyncio.gather(
        app.scheduler.serve(),
        *(_keep_running(app, daemon) for daemon in discover(scheduled_tasks, Daemon, app.settings)),
    )


async def _serve_dashboard(app: App, warm: asyncio.Event) -> None:
    if port := app.settings.dashboard_port:
        from bot.dashboard.port import keep_serving

        await _keep_running(app, Daemon(name="Dashboard", run=partial(keep_serving, app, port, warm)))
    else:
        app.outages.clear(PORT_OUTAGE)


async def _keep_running(app: App, daemon: Daemon) -> None:
    while True:
        try:
            return await app.provider.call(daemon.run)
        except Exception as error:
            app.outages.report(daemon.name, f"{daemon.name} stopped: {explain(error)}", tell_after=None)
            await asyncio.sleep(RESTART_SECONDS)
            app.outages.clear(daemon.name)


async def _publish_menu(bot: Bot, app: App) -> None:
    menu = [BotCommand(name, command.description) for name, command in app.dispatcher.commands.items()]
    for failures in range(1, 1000):
        try:
            await bot.set_my_commands(menu)
            return
        except TelegramError as error:
            await asyncio.sleep(pause_after(error, failures))
