"""The sources of health data."""

from collections.abc import Iterator
from functools import cached_property

import services
from bot.checks import Check
from bot.wiring.core import Core
from services.health.sync import HealthSync
from services.importing.importer import Format, Importer
from services.plugins import discover


class HealthWiring(Core):
    @cached_property
    def health_sync(self) -> HealthSync:
        return HealthSync(self.settings, self.db, self.clock, self.health)

    @cached_property
    def importer(self) -> Importer:
        return Importer(discover(services, Format, self.settings), self.provider)

    def checks(self) -> Iterator[Check]:
        yield from super().checks()
        if self.health_sync.configured:
            yield Check(self.health_sync.names, self.health_sync.check)
