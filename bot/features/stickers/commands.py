"""Adding, listing, previewing and removing sticker packs."""

import asyncio
import json
import zlib

from assistant.skills import Skills
from bot.command import Command, Tap
from config import Settings
from services.core import DaywardError, Trust, literal
from services.core.inbox import Inbox
from services.core.outbox import Button, File, Message, Outbox
from services.plugins import Provider
from services.search.index import Index
from services.stickers.packs import KIND, Pack, Stickers

PREVIEWED = 3
OFF = "Stickers are off. To turn them on, put `stickers: true` under `skills:` in the persona's file."


def _key(name: str) -> str:
    """A pack's name can be longer than a button's data may be."""
    return str(zlib.crc32(name.encode(errors="replace")))


def _line(name: str, pack: Pack) -> str:
    return f"{literal(pack.title or name)}: {len(pack.stickers)} sticker{'s' * (len(pack.stickers) != 1)}"


def _buttons(name: str, title: str = "") -> tuple[Button, ...]:
    return Button(f"Preview {title}".strip(), "preview_pack", _key(name)), Button(
        "Remove", "remove_pack", _key(name)
    )


async def _find(key: str, stickers: Stickers) -> tuple[str, Pack]:
    packs, _ = await asyncio.to_thread(stickers.read)
    for name, pack in packs.items():
        if _key(name) == key:
            return name, pack
    raise DaywardError("That pack is gone, or its file has a fault. /stickers says which.")


async def packs(
    name: str, *, skills: Skills, stickers: Stickers, settings: Settings, index: Index
) -> Message | str:
    from bot.features.stickers.fetching import fetch_pack

    if not skills.is_on("stickers"):
        return OFF
    if name:
        pack = await fetch_pack(name, settings, stickers)
        index.changed(KIND)
        return Message(f"Added {_line(pack.pack, pack)}.", (_buttons(pack.pack),), Trust.FOREIGN)
    known, faults = await asyncio.to_thread(stickers.read)
    lines = [*(_line(*each) for each in known.items()), *(f"⚠️ {literal(fault)}" for fault in faults)]
    rows = tuple(_buttons(each, pack.title or each) for each, pack in known.items())
    return Message("\n\n".join([*lines, "To add a pack, send me one of its stickers."]), rows, Trust.FOREIGN)


async def add(inbox_id: str, *, inbox: Inbox, provider: Provider) -> Message | str:
    received = inbox.get(int(inbox_id))
    sticker = json.loads(received.payload).get("message", {}).get("sticker") if received else None
    if not sticker:
        raise DaywardError("Send me the sticker again.")
    return await provider.call(packs, sticker["set_name"])


async def preview(key: str, *, stickers: Stickers, outbox: Outbox) -> None:
    _, pack = await _find(key, stickers)
    for sticker in pack.stickers[:PREVIEWED]:
        outbox.put(Message(literal(sticker.words), trust=Trust.FOREIGN, file=File.sticker(sticker.file_id)))


async def remove(key: str, *, stickers: Stickers) -> str:
    name, _ = await _find(key, stickers)
    stickers.remove(name)
    return "Removed."


STICKERS = Command(name="stickers", description="The sticker packs that I can use", run=packs)
ADD = Tap(action="add_stickers", run=add, once=True)
PREVIEW = Tap(action="preview_pack", run=preview)
REMOVE = Tap(action="remove_pack", run=remove)
