"""The work twin. Its modules are imported only once something asks for them."""

from functools import cached_property
from typing import TYPE_CHECKING

from bot.wiring.core import Core

if TYPE_CHECKING:
    from services.twin.drafts import Drafts


class TwinWiring(Core):
    @cached_property
    def drafts(self) -> "Drafts":
        from services.twin.drafts import Drafts

        return Drafts(self.settings, self.db, self.clock, self.outbox, self.events)
