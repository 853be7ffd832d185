"""Adding, listing, previewing and removing sticker packs."""

import asyncio
import json
import zlib
from dataclasses import replace

from assistant.tools.stickers import StickerTools
from bot.command import Command, Invocation, Purpose, Tap
from bot.core import Core
from bot.feature import Feature, TelegramPart
from services.core import DaywardError, Trust, counted, literal
from services.core.outbox import Button, Message
from services.stickers.corpus import stickers_corpus
from services.stickers.packs import KIND, Pack, Stickers

PREVIEWED = 3
OFF = "Stickers are off. /skills says how to turn them on."


def _key(name: str) -> str:
    """A pack's name can be longer than a button's data may be."""
    return str(zlib.crc32(name.encode(errors="replace")))


def _line(name: str, pack: Pack) -> str:
    return f"{literal(pack.title or name)}: {counted(len(pack.stickers), 'sticker')}"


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


class StickersFeature(Feature):
    def __init__(self, core: Core) -> None:
        self._core, self.stickers = core, Stickers(core.settings)
        super().__init__(
            purpose=Purpose.CHAT,
            skills=[StickerTools(self.stickers, core.index).skill()],
            commands=[
                Command(
                    "stickers",
                    "The sticker packs that I can use",
                    self.packs,
                    skill="stickers",
                    takes_text=True,
                ),
                Tap("add_stickers", self.add, once=True),
                Tap("preview_pack", self.preview),
                Tap("remove_pack", self.remove),
            ],
            corpora=[stickers_corpus(self.stickers)],
            telegram=self.on_telegram,
        )

    def on_telegram(self) -> TelegramPart:
        from bot.features.stickers.on_telegram import part

        return part(self._core, self.stickers)

    async def packs(self, call: Invocation) -> Message | str:
        from bot.features.stickers.on_telegram import fetch_pack

        if not self._core.skills.is_on("stickers"):
            return OFF
        if call.text:
            pack = await fetch_pack(call.text, self._core.settings, self.stickers)
            self._core.index.changed(KIND)
            return Message(f"Added {_line(pack.pack, pack)}.", (_buttons(pack.pack),), Trust.FOREIGN)
        known, faults = await asyncio.to_thread(self.stickers.read)
        lines = [*(_line(*each) for each in known.items()), *(f"⚠️ {literal(fault)}" for fault in faults)]
        rows = tuple(_buttons(each, pack.title or each) for each, pack in known.items())
        return Message(
            "\n\n".join([*lines, "To add a pack, send me one of its stickers."]), rows, Trust.FOREIGN
        )

    async def add(self, call: Invocation) -> Message | str:
        received = call.channel.inbox.get(int(call.text))
        sticker = json.loads(received.payload).get("message", {}).get("sticker") if received else None
        if not sticker:
            raise DaywardError("Send me the sticker again.")
        return await self.packs(replace(call, text=sticker["set_name"]))

    async def preview(self, call: Invocation) -> None:
        _, pack = await _find(call.text, self.stickers)
        for sticker in pack.stickers[:PREVIEWED]:
            file = sticker.file_for(call.channel.name)
            call.channel.outbox.put(Message(literal(sticker.words), trust=Trust.FOREIGN, file=file))

    async def remove(self, call: Invocation) -> str:
        name, _ = await _find(call.text, self.stickers)
        self.stickers.remove(name)
        return "Removed."


setup = StickersFeature
