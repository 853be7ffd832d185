"""Jira, GitLab, Confluence and source code."""

from dataclasses import dataclass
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
from services.work.corpus import work_corpora
from services.work.items import WorkItems
from services.work.sync import WorkSync
from services.workflows.runs import Workflows


@dataclass(frozen=True, kw_only=True)
class WorkFeature(Feature):
    work_items: WorkItems
    work_sync: WorkSync


def setup(core: Core, workflows: Workflows) -> WorkFeature:
    settings = core.settings
    work_items = WorkItems(settings, core.db, core.clock)
    work_sync = WorkSync(work_items, workflows, settings, core.db, core.clock, core.events)

    async def news(_: Occurrence) -> Paragraph:
        return Paragraph("\n".join(work_items.briefing_lines()), f"Work: {STUB}")

    return WorkFeature(
        work_items=work_items,
        work_sync=work_sync,
        skills=[WorkTools(core.index, work_items, settings, work_sync, core.clock).skill()],
        jobs=work_jobs(work_sync, core.index),
        corpora=work_corpora(work_items, settings),
        briefing=[news],
        checks=[
            *(
                Check(work_sync.name_of(kind), partial(work_sync.check, kind))
                for kind in services_in(settings)
            ),
            Check("Code", in_thread(partial(code.check, settings)), when=has_code),
        ],
    )
