"""Pixel paintings."""

from assistant.tools.paint import PaintTools
from bot.core import Core
from bot.feature import Feature


def setup(core: Core) -> Feature:
    return Feature(skills=[PaintTools(core.db, core.settings, core.clock).skill()])
