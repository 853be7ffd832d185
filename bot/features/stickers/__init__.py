from dataclasses import dataclass

from assistant.tools.stickers import StickerTools
from bot.core import Core
from bot.feature import Feature, TelegramPart
from bot.features.stickers.commands import StickerCommands
from services.stickers.corpus import stickers_corpus
from services.stickers.packs import Stickers


@dataclass(frozen=True, kw_only=True)
class StickersFeature(Feature):
    stickers: Stickers


def setup(core: Core) -> StickersFeature:
    stickers = Stickers(core.settings)

    def on_telegram() -> TelegramPart:
        from bot.features.stickers.on_telegram import part

        return part(core, stickers)

    return StickersFeature(
        stickers=stickers,
        skills=[StickerTools(stickers, core.index).skill()],
        commands=StickerCommands(core.skills, stickers, core.settings, core.index).commands(),
        corpora=[stickers_corpus(stickers)],
        telegram=on_telegram,
    )
