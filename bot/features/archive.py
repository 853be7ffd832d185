"""Imported conversations."""

from assistant.tools.archive import archive_skill
from bot.core import Core
from bot.feature import Feature
from scheduled_tasks.archive import archive_summaries_job
from services.archive.imports import archive_formats
from services.archive.search import archive_corpus
from services.archive.store import Archive


class ArchiveFeature(Feature):
    def __init__(self, core: Core) -> None:
        self.archive = Archive(core.settings.dayward_home / "archive.db", core.clock)
        super().__init__(
            skills=[archive_skill(core.index, self.archive)],
            jobs=[archive_summaries_job(self.archive, core.channel.runner, core.index, core.settings)],
            corpora=[archive_corpus(self.archive)],
            formats=lambda: archive_formats(self.archive, core.index),
        )


setup = ArchiveFeature
