"""While the database is damaged, the bot only keeps messages in files, and offers to repair it."""

import asyncio
import json
import logging
import os
import time
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from telegram import Bot, InlineKeyboardButton, InlineKeyboardMarkup
from telegram.error import TelegramError

from bot.core import Core
from bot.telegram.client import make_bot, pause_after
from bot.telegram.poller import Poller, RawUpdate, fetch_updates, is_from_owner
from config import Settings
from services.core import explain
from services.core.database import DATABASE, fault_of
from services.core.tasks import spawn
from services.operations.backup import HELD_UPDATES, is_staged, latest_sound, stage
from services.operations.restart import replace_process

log = logging.getLogger(__name__)

REPAIR = "repair_database"
REPAIR_BUTTON = InlineKeyboardMarkup.from_button(InlineKeyboardButton("Repair", callback_data=REPAIR))
KEPT = "📥 Kept. I will deal with it once my database is repaired."
LOOK_SECONDS = 2
READ_WHOLE_EVERY = timedelta(minutes=5)


async def watch_database(app: Core) -> None:
    """Check it regularly: a bad page may go unread for weeks, and connections outlive a deleted file."""
    path = app.db.path
    read_at: datetime | None = None
    while True:
        if is_due := not read_at or abs(app.clock.now() - read_at) >= READ_WHOLE_EVERY:
            read_at = app.clock.now()
        fault = await asyncio.to_thread(fault_of, path, every_page=is_due) if path.exists() else "missing"
        if fault:
            app.db.stop(is_damaged=True)
        await asyncio.sleep(LOOK_SECONDS)


def release_held_updates(settings: Settings, poller: Poller) -> None:
    """The inbox takes each only once, so a kill between the two steps doubles none."""
    for path in sorted((settings.dayward_home / HELD_UPDATES).glob("*.json")):
        poller.store(json.loads(path.read_text()))
        path.unlink()


async def wait_for_repair(settings: Settings) -> None:
    """Once it returns, the bot restarts, which puts the staged database in place."""
    log.error("The database is damaged. Tap Repair in Telegram, or run `dayward restore`.")
    keeping = spawn(_keep_messages(settings, make_bot(settings), settings.my_telegram_user_id or 0))
    # The repair may also come from the command line.
    while not (await asyncio.wait([keeping], timeout=LOOK_SECONDS))[0]:
        if is_staged(settings):
            await asyncio.wait([keeping], timeout=LOOK_SECONDS)
            break
    if keeping.done():
        keeping.result()
    await replace_process()


async def _keep_messages(settings: Settings, bot: Bot, owner_id: int) -> None:
    fault = fault_of(settings.dayward_home / DATABASE) or "damaged"
    source = await asyncio.to_thread(latest_sound, settings)
    notice: str | None = _notice(fault, source)
    offset, failures = None, 0
    while True:
        try:
            if notice:
                await bot.send_message(owner_id, notice, reply_markup=REPAIR_BUTTON)
                notice = None
            updates = await fetch_updates(bot, offset)
            own = [update for update in updates if is_from_owner(update, owner_id)]
            taps = [each for each in own if each.get("callback_query", {}).get("data") == REPAIR]
            if held := [update for update in own if update not in taps]:
                _hold(settings.dayward_home / HELD_UPDATES, held)
                notice = KEPT
            offset, failures = updates[-1]["update_id"] + 1 if updates else None, 0
        except (TelegramError, OSError) as error:
            failures += 1
            await asyncio.sleep(pause_after(error, failures))
            continue
        if taps:
            with suppress(TelegramError):
                await fetch_updates(bot, offset, seconds=0)  # or the tap would come again after the restart
                await bot.answer_callback_query(taps[-1]["callback_query"]["id"], "Repairing…")
            try:
                return await asyncio.to_thread(stage, settings, source, DATABASE)
            except Exception as error:
                notice = f"⚠️ The repair failed. {explain(error)}"


def _notice(fault: str, source: Path | None) -> str:
    rest = (
        f"takes the rest from the latest sound backup, {source.name}" if source else "finds no sound backup"
    )
    return (
        f"⚠️ My database is {fault}, so I have paused: no answers, reminders or briefings. "
        "Your notes are not affected, and I keep what you send meanwhile.\n\n"
        f"Repair saves all that can still be read, and {rest}. It deletes nothing."
    )


def _hold(folder: Path, updates: list[RawUpdate]) -> None:
    folder.mkdir(mode=0o700, exist_ok=True)
    draft = folder / "draft.part"
    with draft.open("w") as file:
        json.dump(updates, file)
        file.flush()
        os.fsync(file)
    draft.rename(folder / f"{len(list(folder.glob('*.json'))):06}-{time.time_ns()}.json")
