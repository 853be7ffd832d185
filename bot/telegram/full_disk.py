"""A full disk or a damaged database is treated like a kill: all work stops, and the bot later restarts."""

import asyncio
import logging
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import cast

import uvloop
from telegram.error import TelegramError

from bot.core import Core
from bot.telegram.client import make_bot, pause_after
from bot.telegram.daemon import serve
from bot.telegram.damage import wait_for_repair, watch_database
from config import Settings
from services.core.database import DATABASE
from services.core.errors import DamagedDatabase, is_corruption, is_disk_full
from services.core.tasks import spawn
from services.operations.backup import STILL_OPEN
from services.operations.restart import replace_process

log = logging.getLogger(__name__)

NOTICE = (
    "⚠️ My disk is full, so I have paused: no answers, reminders or briefings. Free some space, and I will go "
    "on by myself. Nothing that I have taken is lost, but Telegram keeps new messages for only 24 hours."
)
ROOM_TO_GO_ON = 50_000_000
LOOK_SECONDS, RELAPSE_SECONDS = 2, 60
OVER_AFTER = timedelta(minutes=10)
TOLD = "disk-full"
"""An empty file, as that needs no room. It outlasts restarts until the bot has worked for a while."""


def serve_despite_faults(settings: Settings, start: Callable[[], Core]) -> None:
    told, app, is_damaged = settings.dayward_home / TOLD, None, False
    try:
        app = start()
        uvloop.run(_serve_until_stopped(app, told))
        if not app.db.stopped:
            return
    except (sqlite3.Error, OSError, DamagedDatabase, asyncio.CancelledError) as error:
        is_damaged = isinstance(error, DamagedDatabase) or is_corruption(error)
        if not (is_damaged or is_disk_full(error) or (app and app.db.stopped)):
            raise
    if is_damaged or (app and app.db.is_damaged):
        if app and not app.db.path.exists():
            with suppress(sqlite3.Error, DamagedDatabase):
                app.db.copy_to(settings.dayward_home / STILL_OPEN)
        uvloop.run(wait_for_repair(settings))
        return
    log.error("The disk is full. Everything waits until there is room.")
    uvloop.run(_wait_for_room(settings, told, is_relapse=bool(app) and told.exists()))


async def _serve_until_stopped(app: Core, told: Path) -> None:
    # In this very task, as a restart cancels all others.
    serving = cast(asyncio.Task[None], asyncio.current_task())
    app.db.when_stopped = partial(asyncio.get_running_loop().call_soon_threadsafe, serving.cancel)
    spawn(watch_database(app))
    if told.exists():
        spawn(_forget_once_over(app, told))
    await serve(app)


async def _forget_once_over(app: Core, told: Path) -> None:
    while app.clock.now() - app.started_at < OVER_AFTER:
        await asyncio.sleep(1)
    told.unlink(missing_ok=True)


async def _wait_for_room(settings: Settings, told: Path, is_relapse: bool) -> None:
    if not told.exists():
        spawn(_tell(settings, told))
    # Work that needs more room than there is would otherwise have the bot start over and over.
    await asyncio.sleep(RELAPSE_SECONDS if is_relapse else LOOK_SECONDS)
    while not _has_room(settings.dayward_home):
        await asyncio.sleep(LOOK_SECONDS)
    await replace_process()


async def _tell(settings: Settings, told: Path) -> None:
    """Sent directly, as the outbox cannot store it."""
    bot, failures = make_bot(settings), 0
    while True:
        try:
            await bot.send_message(settings.my_telegram_user_id or 0, NOTICE)
            break
        except TelegramError as error:
            failures += 1
            await asyncio.sleep(pause_after(error, failures))
    with suppress(OSError):
        told.touch()


def _has_room(home: Path) -> bool:
    """Free space alone says nothing of a quota, or of a limit on a file's size."""
    with suppress(OSError):
        if shutil.disk_usage(home).free >= ROOM_TO_GO_ON:
            with tempfile.TemporaryFile(dir=home) as file:
                largest = max((path.stat().st_size for path in home.glob(f"{DATABASE}*")), default=0)
                os.pwrite(file.fileno(), b"x", largest + ROOM_TO_GO_ON)
                os.fsync(file.fileno())
            return True
    return False
