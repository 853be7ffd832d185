"""The sources of health data."""

from functools import cached_property

from bot.wiring.core import Core
from services.health.sync import HealthSync


class HealthWiring(Core):
    @cached_property
    def health_sync(self) -> HealthSync:
        return HealthSync(self.settings, self.db, self.clock, self.health)
