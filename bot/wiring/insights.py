"""Findings."""

from functools import cached_property

from bot.wiring.factors import FactorsWiring
from services.insights.service import Insights


class InsightsWiring(FactorsWiring):
    @cached_property
    def insights(self) -> Insights:
        return Insights(self.settings, self.db, self.clock, self.health, self.factors)
