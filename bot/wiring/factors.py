"""What the owner does, day by day."""

from functools import cached_property

import services.factors.sources
from bot.wiring.health import HealthWiring
from services.factors.edits import Edits
from services.factors.service import Factors
from services.factors.source import FactorSource
from services.plugins import discover


class FactorsWiring(HealthWiring):
    @cached_property
    def factors(self) -> Factors:
        sources = discover(services.factors.sources, FactorSource, self.settings)
        return Factors(sources, Edits(self.db), self.clock, self.provider)
