"""Importing mnemosyne-core's data."""

from bot.core import Core
from bot.feature import Feature
from services.intake.log import IntakeLog
from services.mnemosyne.adapters import mnemosyne_corpus, mnemosyne_format


def setup(core: Core, intake: IntakeLog) -> Feature:
    return Feature(
        corpora=[mnemosyne_corpus(core.db, core.clock)],
        formats=lambda: [mnemosyne_format(intake, core.db, core.index)],
    )
