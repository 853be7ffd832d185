"""Keeps work knowledge current, and workflows moving."""

from datetime import timedelta
from typing import TYPE_CHECKING

from services.core.scheduler import Daemon, Done, Job, Occurrence
from services.core.tasks import Bell
from services.search.index import Index
from services.work.configured import SERVICES, has_code, has_events

if TYPE_CHECKING:
    from scheduled_tasks.workflows.engine import WorkflowEngine
    from services.work.sync import WorkSync

# A VPN that drops for a while is no news.
TELL_AFTER = timedelta(hours=2)


def _sync_job(name: str, what: str, cron: str) -> Job:
    kind = name.lower()

    async def run(occurrence: Occurrence, *, work_sync: "WorkSync", index: Index) -> Done:
        try:
            return Done(await work_sync.run(kind, sweep=occurrence.by_hand))
        finally:
            index.changed(kind)
            await index.refresh(kind)

    return Job(
        name=f"{kind}_sync",
        title=f"{name} sync",
        description=f"Fetches the {what} that have changed, for search and workflows.",
        cron=lambda settings: cron,
        run=run,
        when=SERVICES[kind],
        tell_after=TELL_AFTER,
    )


async def index_code(occurrence: Occurrence, *, index: Index) -> Done:
    index.changed("code")
    tally = await index.refresh("code")
    return Done(" ".join([f"{tally}.", *tally.deferred[:1]]))


async def run_workflows(*, workflow_engine: "WorkflowEngine") -> None:
    await Bell().serve(workflow_engine.advance, idle_seconds=1)


JIRA_SYNC = _sync_job("Jira", "tickets", "*/5 * * * *")
GITLAB_SYNC = _sync_job("GitLab", "merge requests, issues and failed pipelines", "*/5 * * * *")
CONFLUENCE_SYNC = _sync_job("Confluence", "pages", "17 * * * *")
CODE_SYNC = Job(
    name="code_sync",
    title="Code sync",
    description="Indexes the files that new commits have changed.",
    cron=lambda settings: "*/10 * * * *",
    run=index_code,
    when=has_code,
)
WORKFLOWS = Daemon(name="workflows_runner", run=run_workflows, when=has_events)
