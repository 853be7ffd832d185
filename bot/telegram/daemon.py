"""The running bot: its workers, each on a stored queue, in one event loop."""

import asyncio
import logging
import signal
import sys
from contextlib import suppress

from telegram import Bot, BotCommand
from telegram.error import TelegramError

from bot.core import Core
from bot.telegram.client import make_bot, pause_after
from bot.telegram.damage import release_held_updates
from bot.telegram.drafts import StreamedDrafts
from bot.telegram.poller import Poller
from bot.telegram.router import Router
from bot.telegram.sender import Sender
from services.core import DaywardError, explain
from services.core.scheduler import Daemon
from services.core.tasks import spawn
from services.operations.restart import replace_process

log = logging.getLogger(__name__)

HEAD_START_SECONDS = 1
RESTART_SECONDS = 60
THREAD_SWITCH_SECONDS = 0.0005
"""After each query or write, the loop waits this long for a busy thread. A reply makes dozens of those."""
STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)


async def serve(app: Core) -> None:
    """Run until a signal or a restart. Stopping needs no care, as everything unfinished is stored."""
    # Begun first, so that it overlaps with reading the certificates.
    loading = spawn(_load_model(app))
    await asyncio.sleep(0)
    bot, owner_id = make_bot(app.settings), app.settings.my_telegram_user_id
    if not owner_id:
        raise DaywardError("MY_TELEGRAM_USER_ID is not set. Run `dayward init`.")
    parts = app.telegram_parts()
    router, sender = Router(bot, app, parts), Sender(bot, owner_id, app.outbox, parts)
    app.restarter.announce_return()
    await app.recover()
    poller = Poller(bot, owner_id, app.db, app.clock, app.channel.inbox, app.outages)
    release_held_updates(app.settings, poller)
    daemons = [job for job in app.each(lambda it: it.jobs)() if isinstance(job, Daemon)]
    running = [asyncio.create_task(_keep_running(app, daemon)) for daemon in daemons]
    workers = asyncio.gather(
        poller.serve(sender.owner_wrote),
        app.channel.serve(router.route_next, sender.send_next, StreamedDrafts(bot, owner_id).show),
        *(worker(bot, owner_id) for part in parts for worker in part.workers),
        _warm_up(app, loading),
        *running,
        _publish_menu(bot, app),
    )
    restart = spawn(app.restarter.until_due())
    restart.add_done_callback(lambda _: workers.cancel())
    for number in STOP_SIGNALS:
        asyncio.get_running_loop().add_signal_handler(number, workers.cancel)
    log.info("Dayward is running. Its data is in %s", app.settings.dayward_home)
    with suppress(asyncio.CancelledError):
        await workers
    await asyncio.wait(running, timeout=3)  # They close their connections first.
    if restart.done():
        log.info("Restarting")
        # A signal that comes while winding down must still stop the bot.
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        await replace_process()
    log.info("Stopped")


async def _load_model(app: Core) -> None:
    if "main" in app.channel.runner.endpoints:
        await app.channel.runner.load(app.channel.runner.endpoints["main"])


async def _warm_up(app: Core, loading: asyncio.Task[None]) -> None:
    await loading
    # Messages that waited through the start are answered before any background work begins.
    await asyncio.sleep(HEAD_START_SECONDS)
    sys.setswitchinterval(THREAD_SWITCH_SECONDS)
    app.warm.set()
    await app.scheduler.serve()


async def _keep_running(app: Core, daemon: Daemon) -> None:
    if not daemon.early:
        await app.warm.wait()
    while True:
        try:
            return await daemon.run()
        except Exception as error:
            app.outages.report(daemon.name, f"{daemon.name} stopped: {explain(error)}", tell_after=None)
            await asyncio.sleep(RESTART_SECONDS)
            app.outages.clear(daemon.name)


async def _publish_menu(bot: Bot, app: Core) -> None:
    groups = app.commands_by_purpose().values()
    menu = [BotCommand(it.name, it.description) for group in groups for it in group if it.in_menu]
    for failures in range(1, 1000):
        try:
            await bot.set_my_commands(menu)
            return
        except TelegramError as error:
            await asyncio.sleep(pause_after(error, failures))
