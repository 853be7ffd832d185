"""Keeps work knowledge current, and workflows moving."""

from datetime import timedelta

from services.core.scheduler import Done, Job, Occurrence
from services.search.index import Index
from services.work.configured import SERVICES, has_code
from services.work.sync import WorkSync

# A VPN that drops for a while is not worth a message.
TELL_AFTER = timedelta(hours=2)


def work_jobs(work_sync: WorkSync, index: Index) -> list[Job]:
    def _sync_job(name: str, what: str, cron: str) -> Job:
        kind = name.lower()

        async def run(occurrence: Occurrence) -> Done:
            try:
                return Done(await work_sync.run(kind, sweep=occurrence.by_hand))
            finally:
                index.changed(kind)
                await index.refresh(kind)

        return Job(
            f"{kind}_sync",
            f"{name} sync",
            f"Fetches the {what} that have changed, for search and workflows.",
            cron=cron,
            run=run,
            when=SERVICES[kind],
            tell_after=TELL_AFTER,
        )

    async def index_code(occurrence: Occurrence) -> Done:
        index.changed("code")
        tally = await index.refresh("code")
        return Done(" ".join([f"{tally}.", *tally.deferred[:1]]))

    return [
        _sync_job("Jira", "tickets", "*/5 * * * *"),
        _sync_job("GitLab", "merge requests, issues and failed pipelines", "*/5 * * * *"),
        _sync_job("Confluence", "pages", "17 * * * *"),
        Job(
            "code_sync",
            "Code sync",
            "Indexes the files that new commits have changed.",
            cron="*/10 * * * *",
            run=index_code,
            when=has_code,
        ),
    ]
