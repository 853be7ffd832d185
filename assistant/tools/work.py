"""Searching and reading work knowledge, and filing a ticket. All that is read is other people's text."""

import asyncio
import html
import re
from dataclasses import dataclass

from assistant.tool import MAX_CHOICES, Effect, Outcome, Plan, Skill, Tool
from config import Settings
from services.core import Clock, DaywardError, Trust, Unavailable, describe_span, instant, literal
from services.search.index import Index
from services.search.scope import Scope
from services.work import configured
from services.work.items import WorkItems
from services.work.sync import WorkSync

MAX_RESULTS = 20
PAGE_CHARACTERS = 12_000
MAX_TITLE_CHARACTERS = 120
MAX_DESCRIPTION_CHARACTERS = 30_000
KEYS = {
    "jira": re.compile(r"[A-Za-z][A-Za-z0-9_]*-[0-9]+"),
    "gitlab": configured.GITLAB_KEY,
    "confluence": re.compile("[0-9]+"),
}


@dataclass
class WorkTools:
    index: Index
    work_items: WorkItems
    settings: Settings
    work_sync: WorkSync
    clock: Clock

    async def search_work(self, query: str = "", limit: int = 6) -> Outcome:
        """Search work knowledge: Jira tickets, GitLab merge requests, issues and failed pipelines, and
        Confluence pages. Without a query, list the open tickets assigned to the owner and the reviews that
        wait for them."""
        if not query.strip():
            lines = html.unescape("\n".join(self.work_items.briefing_lines(most=50)))
            return Outcome(lines or "No open ticket or waiting review is known.", Trust.FOREIGN)
        scope, found = Scope(tuple(configured.services_in(self.settings))), []
        for hit in await self.index.find(query, max(1, min(limit, MAX_RESULTS)), scope):
            if row := self.work_items.get(hit.kind, hit.key):
                about = f"{hit.kind} {hit.key}: {row['title']}; {row['status']}; {hit.day}; {row['url']}"
                found.append(f"[{about}]\n{hit.text}")
        return Outcome("\n\n".join(found) or "Nothing was found.", Trust.FOREIGN)

    async def search_code(self, query: str, limit: int = 6) -> Outcome:
        """Search the source code in the owner's git repositories, by identifiers, words and meaning."""
        hits = await self.index.find(query, max(1, min(limit, MAX_RESULTS)), Scope(("code",)))
        found = "\n\n".join(f"[{hit.key}]\n{hit.text}" for hit in hits)
        return Outcome(found or "No code was found.", Trust.FOREIGN)

    async def read_work_item(self, key: str, start: int = 0) -> Outcome:
        """Read a whole ticket, merge request, pipeline log, wiki page or source file, by the key that a
        search shows: PAY-12, group/name!7, group/name#3, a page's number, or repository/path. `start`
        continues a long one."""
        key = self.work_items.key_at(key.strip()) or key.strip()
        kind = next(
            (kind for kind in configured.services_in(self.settings) if KEYS[kind].fullmatch(key)), None
        )
        key, text = key.upper() if kind == "jira" else key, None
        if kind:
            try:
                item = await self.work_sync.read(kind, key)
                text = item and f"{item.url}\n{item.text}"
            except Unavailable as error:
                if not (row := self.work_items.get(kind, key)):
                    raise
                age = describe_span(self.clock.now() - instant(row["fetched_at"]))
                text = f"{error} This copy was fetched {age} ago.\n{row['url']}\n{row['text']}"
        elif configured.has_code(self.settings):
            from services.work.code import read_file

            document = await asyncio.to_thread(read_file, self.settings, key)
            text = document.text if document else None
        if not text:
            raise DaywardError(f"There is no {key}, or it is not open to me.")
        end = max(start, 0) + PAGE_CHARACTERS
        more = f"\n[It goes on: call again with start={end}.]" if len(text) > end else ""
        return Outcome(text[end - PAGE_CHARACTERS : end] + more, Trust.FOREIGN)

    async def plan_ticket(
        self, title: str, description: str = "", project: str | None = None, issue_type: str = "Task"
    ) -> Plan:
        title, projects = " ".join(title.split()), configured.jira_projects(self.settings)
        projects = [project.strip().upper()] if project else projects
        if not title:
            raise DaywardError("A ticket needs a title.")
        if len(title) > MAX_TITLE_CHARACTERS:
            description = (
                description if title in " ".join(description.split()) else f"{title}\n\n{description}"
            )
            title = f"{title[: MAX_TITLE_CHARACTERS - 1]}…"
        if len(description) > MAX_DESCRIPTION_CHARACTERS:
            raise DaywardError(
                f"A ticket's description holds at most {MAX_DESCRIPTION_CHARACTERS:,} characters."
            )
        if not projects or not all(map(configured.JIRA_PROJECT.fullmatch, projects)):
            raise DaywardError("Give the key of the project, such as PAY, or set JIRA_PROJECTS.")
        arguments = {"issue_type": issue_type, "title": title}
        if description := description.strip():
            arguments["description"] = description
        if len(projects) == 1:
            return Plan({"project": projects[0]} | arguments)
        choices = {f"Create in {key}": {"project": key} for key in projects[:MAX_CHOICES]}
        return Plan(arguments, choices=choices)

    async def create_ticket(
        self, project: str, issue_type: str, title: str, description: str = ""
    ) -> Outcome:
        """Create a Jira ticket, once the owner approves it. Leave out `project`, a key such as PAY, unless
        the owner named one. For a fault, `issue_type` is Bug."""
        from services.work.jira import Jira

        async with Jira(self.settings, self.clock) as jira:
            key = await jira.create(project, issue_type, title, description)
        url = f"{jira.root}/browse/{key}"
        return Outcome(
            f"Filed as {key}: {url}", receipt=f"🎫 Filed as {literal(key)}: {literal(title)}\n{url}"
        )

    def skill(self) -> Skill:
        tools = [
            Tool(
                self.search_work,
                Effect.READ,
                "Searching work knowledge",
                keywords="wiki documentation runbook bug issue standup sprint plate",
                when=configured.services_in,
            ),
            Tool(
                self.search_code,
                Effect.READ,
                "Searching code",
                keywords="function class implementation repo codebase",
                when=configured.has_code,
            ),
            Tool(
                self.read_work_item,
                Effect.READ,
                "Reading",
                keywords="jira gitlab confluence code issue status",
                when=configured.has_knowledge,
            ),
            Tool(
                self.create_ticket,
                Effect.OUTWARD,
                "Creating a Jira ticket",
                prepare=self.plan_ticket,
                card={
                    "project": "In the project {}",
                    "issue_type": "Type: {}",
                    "title": "Title: {}",
                    "description": "> {}",
                },
                keywords="file bug issue report",
                when=configured.has_jira,
            ),
        ]
        return Skill("work_knowledge", tools)
