"""Jira, GitLab, Confluence and source code."""

from functools import partial

from assistant.tools.work import WorkTools
from bot.checks import Check, in_thread
from bot.core import Core
from bot.feature import Feature
from scheduled_tasks.work import work_jobs
from services.core import STUB
from services.core.briefing import Paragraph
from services.core.scheduler import Occurrence
from services.work import code
from services.work.configured import has_code, services_in
from services.work.items import WorkItems, work_corpora
from services.work.sync import WorkSync
from services.workflows.runs import Workflows


class WorkFeature(Feature):
    def __init__(self, core: Core, workflows: Workflows) -> None:
        settings = core.settings
        self.work_items = WorkItems(settings, core.db, core.clock)
        self.work_sync = WorkSync(self.work_items, workflows, settings, core.db, core.clock, core.events)
        super().__init__(
            skills=[WorkTools(core.index, self.work_items, settings, self.work_sync, core.clock).skill()],
            jobs=work_jobs(self.work_sync, core.index),
            corpora=work_corpora(self.work_items, settings),
            event_sources=services_in(settings),
            briefing=[self.news],
            checks=[
                *(
                    Check(
                        self.work_sync.name_of(kind),
                        partial(self.work_sync.check, kind),
                        address=getattr(settings, f"{kind}_url"),
                    )
                    for kind in services_in(settings)
                ),
                Check("Code", in_thread(partial(code.check, settings)), when=has_code),
            ],
        )

    async def news(self, _: Occurrence) -> Paragraph:
        return Paragraph("\n".join(self.work_items.briefing_lines()), f"Work: {STUB}")


setup = WorkFeature
