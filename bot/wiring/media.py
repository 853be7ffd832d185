"""Documents, pictures, speech and stickers."""

from collections.abc import Iterator
from functools import cached_property

from bot.checks import Check
from bot.wiring.search import SearchWiring
from bot.wiring.skills import SkillsWiring
from services.documents.filing import Filing
from services.documents.store import Attachments
from services.speech.speaker import Speaker, can_speak
from services.stickers.packs import Stickers


class MediaWiring(SkillsWiring, SearchWiring):
    @cached_property
    def attachments(self) -> Attachments:
        return Attachments(self.settings, self.db, lambda ref: self.index.changed("document", str(ref)))

    @cached_property
    def filing(self) -> Filing:
        return Filing(self.attachments, self.vault, self.notes, self.db, self.clock)

    @cached_property
    def speaker(self) -> Speaker:
        return Speaker(self.settings)

    @cached_property
    def stickers(self) -> Stickers:
        return Stickers(self.settings)

    def reads_aloud(self) -> bool:
        return can_speak(self.settings) and self.skills.is_on("speech")

    def wants_sticker_pack(self, name: str) -> bool:
        return self.skills.is_on("stickers") and not self.stickers.has(name)

    def checks(self) -> Iterator[Check]:
        yield from super().checks()
        if can_speak(self.settings):
            yield Check("Reading aloud", self.speaker.check)
