"""What the owner does, day by day."""

from functools import cached_property

import services
from bot.wiring.health import HealthWiring
from services.core.factor_source import FactorSource
from services.factors.diary import Diary
from services.factors.edits import Edits
from services.factors.habits import Habits
from services.factors.service import Factors
from services.intake.log import IntakeLog
from services.plugins import discover


class FactorsWiring(HealthWiring):
    @cached_property
    def factors(self) -> Factors:
        sources = discover(services, FactorSource, self.settings)
        return Factors(sources, Edits(self.db), self.clock, self.provider)

    @cached_property
    def diary(self) -> Diary:
        return Diary(self.vault, self.notes, self.db)

    @cached_property
    def habits(self) -> Habits:
        return Habits(self.diary, self.db, self.clock)

    @cached_property
    def intake(self) -> IntakeLog:
        return IntakeLog(self.db, self.clock)
