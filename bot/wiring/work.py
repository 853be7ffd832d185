"""Work knowledge and workflows."""

from functools import cached_property

from bot.wiring.core import Core
from services.work.items import WorkItems
from services.workflows.runs import Workflows


class WorkWiring(Core):
    @cached_property
    def workflows(self) -> Workflows:
        return Workflows(self.settings, self.db, self.clock, self.events)

    @cached_property
    def work_items(self) -> WorkItems:
        return WorkItems(self.settings, self.db, self.clock)
