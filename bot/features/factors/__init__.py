"""What the owner does, day by day."""

from dataclasses import dataclass

from assistant.tools.factors import FactorTools
from bot.core import Core
from bot.feature import Feature
from bot.features.factors.backfill import BackfillCommands
from bot.features.factors.commands import FactorCommands
from scheduled_tasks.factors import habit_extraction_job
from services.factors.diary import Diary
from services.factors.edits import Edits
from services.factors.habits import Habits
from services.factors.notes import notes_factors
from services.factors.service import Factors
from services.health.history import HealthHistory


@dataclass(frozen=True, kw_only=True)
class FactorsFeature(Feature):
    factors: Factors
    diary: Diary
    habits: Habits


def setup(core: Core, health: HealthHistory) -> FactorsFeature:
    factors = Factors(core.each(lambda it: it.factor_sources), Edits(core.db), core.clock)
    diary = Diary(core.vault, core.notes, core.db)
    habits = Habits(diary, core.db, core.clock)
    return FactorsFeature(
        factors=factors,
        diary=diary,
        habits=habits,
        skills=[FactorTools(factors).skill()],
        commands=[
            *BackfillCommands(habits, core.settings, core.scheduler).commands(),
            *FactorCommands(factors, core.settings, core.clock).commands(),
        ],
        jobs=[habit_extraction_job(habits, factors, core.channel.runner, core.usage, core.clock)],
        factor_sources=[notes_factors(diary, habits, health)],
    )
