"""Personas, the heartbeat, the journal and the lantern."""

from collections.abc import Iterator
from functools import cached_property

from bot.checks import Check, in_thread
from bot.wiring.core import Core
from services.companion.persona import Personas


class CompanionWiring(Core):
    @cached_property
    def personas(self) -> Personas:
        return Personas(self.settings.dayward_home, self.db, self.outages)

    def checks(self) -> Iterator[Check]:
        yield from super().checks()
        yield Check("Persona", in_thread(self.personas.check))
