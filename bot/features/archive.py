"""Imported conversations."""

from dataclasses import dataclass

from assistant.tools.archive import archive_skill
from bot.core import Core
from bot.feature import Feature
from scheduled_tasks.archive import archive_summaries_job
from services.archive.corpus import archive_corpus
from services.archive.imports import archive_formats
from services.archive.store import Archive


@dataclass(frozen=True, kw_only=True)
class ArchiveFeature(Feature):
    archive: Archive


def setup(core: Core) -> ArchiveFeature:
    archive = Archive(core.settings.dayward_home / "archive.db", core.clock)
    return ArchiveFeature(
        archive=archive,
        skills=[archive_skill(core.index, archive)],
        jobs=[archive_summaries_job(archive, core.channel.runner, core.index, core.settings)],
        corpora=[archive_corpus(archive)],
        formats=archive_formats(archive),
    )
