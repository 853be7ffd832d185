"""Importing Daylio, Bearable, Loop and Day One."""

from bot.core import Core
from bot.feature import Feature
from services.diaries.days import TrackerDays
from services.factors.outcomes import Outcomes
from services.health.history import HealthHistory
from services.importing.format import Format
from services.importing.notes import ImportedNotes


def setup(core: Core, outcomes: Outcomes, health: HealthHistory, notes: ImportedNotes) -> Feature:
    days = TrackerDays(core.db)

    def formats() -> list[Format]:
        from services.diaries.bearable import BEARABLE
        from services.diaries.day_one import day_one
        from services.diaries.daylio import DAYLIO
        from services.diaries.loop import LOOP
        from services.diaries.storing import DiaryImports

        imports = DiaryImports(days, outcomes, health, notes)
        return [imports.format_of(app) for app in (DAYLIO, BEARABLE, LOOP, day_one(core.clock))]

    return Feature(factor_sources=[days.as_factors()], formats=formats)
