import asyncio
import tempfile
from dataclasses import dataclass
from pathlib import Path

from assistant.tool import Effect, Outcome, Skill, Tool, TurnChannel
from assistant.transcript import mark_foreign
from assistant.turn import Turn
from assistant.vision import describe_picture
from services.core import DaywardError, Trust, literal
from services.core.corpus import Hit
from services.documents.reading import read_content
from services.search.index import Index
from services.search.scope import Scope
from services.stickers.packs import KIND, Sticker, Stickers, mood_words

MAX_WAIT_SECONDS = 30
MIN_FIT = 0.3
WHOLE_WORD = 0.2
"""A smaller overlap is a few shared letters, as in "furious" and "anxious"."""


def _fit(hit: Hit) -> float:
    return max(hit.similarity or 0, 0) + (MIN_FIT + hit.overlap if hit.overlap >= WHOLE_WORD else 0)


async def _best(mood: str, stickers: Stickers, index: Index) -> tuple[Sticker, Path]:
    known = await asyncio.to_thread(stickers.all)
    if not known:
        raise DaywardError("There are no stickers yet. The owner can add a pack with /stickers.")
    index.changed(KIND)  # Nothing watches the packs' files.
    hits = await index.find(mood_words(mood), 20, Scope((KIND,)))
    fitting = {hit.key: _fit(hit) for hit in hits if hit.key in known and _fit(hit) >= MIN_FIT}
    # The model may still be loading, or may not have come to the stickers yet.
    if not fitting and index.model and await index.model.awake(MAX_WAIT_SECONDS):
        texts = {key: sticker.words for key, (sticker, _) in known.items()}
        closest = await index.model.closest(mood_words(mood), texts, MAX_WAIT_SECONDS)
        fitting = {key: fit for key, fit in closest if fit >= MIN_FIT}
    if not fitting:
        raise DaywardError("No sticker fits that. Try a plainer mood, or do without.")
    return known[max(fitting, key=fitting.__getitem__)]


@dataclass
class StickerTools:
    stickers: Stickers
    index: Index

    async def send_sticker(self, mood: str, *, channel: TurnChannel) -> Outcome:
        """Send the owner the sticker that best fits a mood, given as a few English words or an emoji."""
        sticker, _ = await _best(mood, self.stickers, self.index)
        stand_in = literal(sticker.emoji or f"(A sticker: {mood})")
        return Outcome("Sent.", receipt=stand_in, file=sticker.file_for(channel.outbox.channel))

    async def preview_sticker(self, mood: str, *, turn: Turn, channel: TurnChannel) -> Outcome:
        """See which sticker send_sticker would choose for a mood, without sending it."""
        sticker, image = await _best(mood, self.stickers, self.index)
        lines = [sticker.words]
        if image.is_file():
            with tempfile.TemporaryDirectory(prefix="dayward-") as folder:
                try:
                    (copy := Path(folder, "sticker.jpg")).write_bytes((await read_content(image)).picture)
                    lines.append(
                        await describe_picture(
                            channel.runner, turn, copy, "What does this sticker show, in what mood?"
                        )
                    )
                except DaywardError:
                    lines.append("(Its picture could not be looked at.)")
        return Outcome(mark_foreign("sticker", "\n".join(lines)), Trust.FOREIGN)

    def skill(self) -> Skill:
        tools = [
            Tool(
                self.send_sticker,
                Effect.ADD,
                "Choosing a sticker",
                keywords="react reaction cute funny",
                resumable=True,
            ),
            Tool(self.preview_sticker, Effect.READ, "Looking at a sticker"),
        ]
        return Skill("stickers", tools, default="off", alias="sticker")
