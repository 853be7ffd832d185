"""Work knowledge and workflows."""

import asyncio
from collections.abc import Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING

from bot.checks import Check
from bot.wiring.core import Core
from services.work.configured import has_code, has_events, services_in
from services.work.items import WorkItems
from services.workflows.runs import Workflows

if TYPE_CHECKING:
    from scheduled_tasks.workflows.engine import WorkflowEngine
    from services.work.sync import WorkSync


class WorkWiring(Core):
    @cached_property
    def workflows(self) -> Workflows:
        return Workflows(self.settings, self.db, self.clock, self.events)

    @cached_property
    def workflow_engine(self) -> "WorkflowEngine":
        from scheduled_tasks.workflows.engine import WorkflowEngine

        return WorkflowEngine(
            self.workflows, self.gate, self.settings, self.db, self.clock, self.outbox, self.outages
        )

    @cached_property
    def work_items(self) -> WorkItems:
        return WorkItems(self.settings, self.db, self.clock)

    @cached_property
    def work_sync(self) -> "WorkSync":
        from services.work.sync import WorkSync

        return WorkSync(self.work_items, self.workflows, self.settings, self.db, self.clock, self.events)

    def checks(self) -> Iterator[Check]:
        yield from super().checks()
        for kind in services_in(self.settings):
            yield Check(self.work_sync.name_of(kind), partial(self.work_sync.check, kind))
        if has_code(self.settings):
            from services.work import code

            yield Check("Code", partial(asyncio.to_thread, code.check, self.settings))
        if has_events(self.settings):
            yield Check("Workflows", self.workflow_engine.check)
