"""Keeps the stored items in line with a service: list the stamps, then fetch what differs.

Each item is stored as it comes, so a run that is cut short loses nothing, and the next one goes on.
"""

import asyncio
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from config import Settings
from services.core import Clock, Database, Unavailable, describe_span, instant
from services.core.credentials import mask
from services.core.events import EventLog
from services.work.api import Api, RateLimited, RequestRefused
from services.work.confluence import Confluence
from services.work.gitlab import GitLab
from services.work.items import WorkItem, WorkItems
from services.work.jira import Jira
from services.workflows.runs import Workflows

APIS: dict[str, type[Api]] = {"jira": Jira, "gitlab": GitLab, "confluence": Confluence}
# Search indexes lag, and clocks differ.
OVERLAP = timedelta(minutes=15)
SWEEP_EVERY = timedelta(days=1)
NEWS_FOR = timedelta(days=3)
TIME_PER_RUN = timedelta(minutes=40)
MAX_LOGGED = 50
MAX_FAILURES = 10
MAX_TEXT_CHARACTERS = 200_000


@dataclass
class WorkSync:
    items: WorkItems
    workflows: Workflows
    settings: Settings
    db: Database
    clock: Clock
    events: EventLog

    def name_of(self, kind: str) -> str:
        return APIS[kind].name

    async def check(self, kind: str) -> str:
        async with APIS[kind](self.settings, self.clock) as api:
            await api.listing(OVERLAP)
        name = api.me.get("displayName") or api.me["name"]
        return f"Signed in as {name}; {len(self.items.summaries(kind)):,} items are stored"

    async def read(self, kind: str, key: str) -> WorkItem | None:
        """As it is now, whether or not it is followed."""
        async with APIS[kind](self.settings, self.clock) as api:
            return await self._fetch(api, key)

    async def run(self, kind: str, *, sweep: bool = False) -> str:
        """A sweep lists everything, and so finds what was deleted. There is one a day in any case."""
        api, now = APIS[kind](self.settings, self.clock), self.clock.now()
        if (pause := instant(self.items.progress(kind).get("paused_until", 0)) - now) > timedelta(0):
            raise Unavailable(f"{api.name} has asked for a pause, which lasts {describe_span(pause)} more.")
        try:
            async with api:
                return await self._run(kind, api, now, sweep)
        except RateLimited as error:
            self.items.note_progress(kind, paused_until=(self.clock.now() + error.pause).timestamp())
            raise

    async def _run(self, kind: str, api: Api, now: datetime, sweep: bool) -> str:
        if self.items.progress(kind).get("scope") != (scope := [api.root, *sorted(api.followed)]):
            self.items.note_progress(kind, scope=scope, followed_at=now.timestamp(), swept_at=0, synced_at=0)
        progress = self.items.progress(kind)
        sweep = sweep or abs(now - instant(progress["swept_at"])) >= SWEEP_EVERY
        listing = await api.listing(None if sweep else abs(now - instant(progress["synced_at"])) + OVERLAP)
        stored = await asyncio.to_thread(self.items.summaries, kind)
        unlisted = [key for key in stored if key not in listing]
        removed = await asyncio.to_thread(sum, (self.items.remove(kind, key) for key in unlisted if sweep))
        wanted = [key for key, stamp in listing.items() if key not in stored or stored[key]["stamp"] != stamp]
        wanted += [key for key in unlisted if stored[key]["duty"] and not sweep]
        old = (now - SWEEP_EVERY).timestamp()
        rechecks = [
            key for key, row in stored.items() if row["fetched_at"] <= old and (key in listing or not sweep)
        ]
        wanted = list(dict.fromkeys(wanted + rechecks[: api.rechecks]))

        news_since, changed, logged = max(instant(progress["followed_at"]), now - NEWS_FOR), 0, 0
        failures: list[str] = []
        for done, key in enumerate(wanted):
            if self.clock.now() - now > TIME_PER_RUN:
                return f"{changed} new or changed, {removed} removed, {len(wanted) - done} left for later."
            try:
                item = await self._fetch(api, key)
            except RateLimited:
                raise
            except (Unavailable, RequestRefused) as error:
                # An item that fails every time must not hide all that are listed after it.
                failures.append(f"{key} could not be fetched. {error}")
                if len(failures) == MAX_FAILURES:
                    break
                continue
            # A ticket that was moved answers under its new key.
            if not item or item.key != key:
                removed += self.items.remove(kind, key)
            elif self._store(kind, item, news_since):
                changed += 1
                if item.updated >= news_since and (logged := logged + 1) <= MAX_LOGGED:
                    self.events.record(
                        "work_item", source=kind, key=key, title=item.title, status=item.status
                    )
        if failures:
            raise Unavailable(failures[0])
        swept_at = now.timestamp() if sweep else progress["swept_at"]
        self.items.note_progress(kind, synced_at=now.timestamp(), swept_at=swept_at)
        return f"{changed} new or changed, {removed} removed."

    def _store(self, kind: str, item: WorkItem, news_since: datetime) -> bool:
        fields = item.fields | {"item": item.key, "title": item.title, "url": item.url, "status": item.status}
        with self.db.transaction():
            events = self.items.put(kind, item)
            for event in events or ():
                if event.at >= news_since:
                    self.workflows.emit(event.type, f"{item.key} {event.mark}".strip(), fields)
        return events is not None

    async def _fetch(self, api: Api, key: str) -> WorkItem | None:
        def clean(text: str) -> str:
            return mask(self.settings.redact(text[:MAX_TEXT_CHARACTERS].encode(errors="replace").decode()))

        try:
            item = await api.fetch(key)
        except RequestRefused as error:
            if error.is_gone:
                return None
            raise
        if not item:
            return None
        fields = {
            name: clean(value) if isinstance(value, str) else value for name, value in item.fields.items()
        }
        text = await asyncio.to_thread(clean, item.text)
        return replace(item, title=clean(item.title), text=text, fields=fields)
