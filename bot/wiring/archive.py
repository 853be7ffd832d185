"""Imported conversations."""

from functools import cached_property

from bot.wiring.core import Core
from services.archive.store import Archive


class ArchiveWiring(Core):
    @cached_property
    def archive(self) -> Archive:
        return Archive(self.settings.dayward_home / "archive.db", self.clock)
