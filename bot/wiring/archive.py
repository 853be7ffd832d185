"""Imported conversations."""

from bot.wiring.core import Core


class ArchiveWiring(Core):
    pass
