"""What the owner does, day by day."""

from functools import cached_property

from bot.wiring.health import HealthWiring


class FactorsWiring(HealthWiring):
    pass
