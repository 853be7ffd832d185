"""Findings."""

from functools import cached_property

from bot.wiring.factors import FactorsWiring


class InsightsWiring(FactorsWiring):
    pass
