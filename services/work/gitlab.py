"""GitLab's merge requests, issues and failed pipelines, keyed `a/b!1`, `a/b#1` and `a/b/pipelines/1`."""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import quote

from config import Settings, listed
from services.core import Clock, DaywardError
from services.work.api import HISTORY, Api, RequestRefused, describe
from services.work.configured import GITLAB_KEY
from services.work.items import WorkEvent, WorkItem
from services.work.job_log import cause_in, script_lines

PIPELINE_HISTORY = timedelta(days=14)
LOGS_PER_PIPELINE = 3
LOG_TAIL_BYTES = 200_000
LOG_LINES = 40


class GitLab(Api):
    name = "GitLab"
    token_advice = "Check that GITLAB_TOKEN has not expired, and has the scope read_api."

    def __init__(self, settings: Settings, clock: Clock) -> None:
        super().__init__(settings, clock)
        assert settings.gitlab_token
        self.root = f"{settings.gitlab_url}/api/v4"
        self.followed = [
            name.removeprefix(settings.gitlab_url).removesuffix(".git").strip("/")
            for name in listed(settings.gitlab_projects)
        ]
        self._options = {"headers": {"PRIVATE-TOKEN": settings.gitlab_token.get_secret_value()}}

    async def who_am_i(self) -> dict[str, Any]:
        return dict(await self.get("/user"))

    async def listing(self, changed_within: timedelta | None) -> dict[str, str]:
        def after(span: timedelta) -> str:
            return (self.clock.now() - min(span, changed_within or span)).isoformat()

        reviewing = {"scope": "all", "reviewer_username": self.me["username"]}
        found = await self._all("/issues", scope="assigned_to_me", state="opened")
        found += await self._all("/merge_requests", state="opened", **reviewing)
        found += await self._all("/merge_requests", scope="assigned_to_me", state="opened")
        stamps: dict[str, str] = {}
        for name in self.followed:
            try:
                project = await self.get(_path(name))
            except RequestRefused as error:
                raise DaywardError(f"{error}. Check {name} in GITLAB_PROJECTS.") from None
            name = project["path_with_namespace"]
            for things in ("merge_requests", "issues"):
                if project.get(f"{things}_enabled", True):
                    path = f"{_path(name)}/{things}"
                    found += await self._all(path, scope="all", updated_after=after(HISTORY))
                    found += [] if changed_within else await self._all(path, scope="all", state="opened")
            if project.get("jobs_enabled", True):
                failed = await self._all(
                    f"{_path(name)}/pipelines", status="failed", updated_after=after(PIPELINE_HISTORY)
                )
                stamps |= {f"{name}/pipelines/{each['id']}": each["updated_at"] for each in failed}
        return stamps | {each["references"]["full"]: each["updated_at"] for each in found}

    async def fetch(self, key: str) -> WorkItem | None:
        if not (parts := GITLAB_KEY.fullmatch(key)):
            return None
        project, sign, number = parts.groups()
        if sign == "/pipelines/":
            return await self._pipeline(key, project, f"{_path(project)}/pipelines/{number}")
        path = f"{_path(project)}/{'merge_requests' if sign == '!' else 'issues'}/{number}"
        thing, notes = await self.get(path), await self._all(f"{path}/notes", sort="asc")
        updated, is_open = datetime.fromisoformat(thing["updated_at"]), thing["state"] == "opened"
        facts = {
            "type": "merge request" if sign == "!" else "issue",
            "status": "draft" if is_open and thing.get("draft") else thing["state"],
            "author": thing["author"]["name"],
            "assignees": ", ".join(person["name"] for person in thing.get("assignees") or ()),
            "reviewers": ", ".join(person["name"] for person in thing.get("reviewers") or ()),
            "labels": ", ".join(thing.get("labels") or ()),
            "branch": thing.get("source_branch"),
        }
        comments = [
            f"{note['author']['name']}, {note['created_at'][:10]}: {note['body']}"
            for note in notes
            if not (note.get("system") or note.get("internal") or note.get("confidential"))
        ]
        assigned, written = self._is_among(thing.get("assignees")), self._is_among([thing["author"]])
        duty = "ticket" if is_open and assigned and sign == "#" else ""
        if facts["status"] == "opened" and self._is_among(thing.get("reviewers")):
            approvals = (await self.get(f"{path}/approvals")).get("approved_by") or ()
            duty = "" if self._is_among([approval["user"] for approval in approvals]) else "review"
        return WorkItem(
            key=key,
            stamp=thing["updated_at"],
            title=thing["title"],
            url=thing["web_url"],
            status=facts["status"],
            text=describe(f"{key} {thing['title']}", facts, thing.get("description"), *comments),
            updated=updated,
            audience="" if thing.get("confidential") else f"gitlab:{project}",
            duty=duty,
            events=[
                WorkEvent("gitlab.updated", updated, thing["updated_at"]),
                *([WorkEvent("gitlab.review_requested", updated)] if duty == "review" else []),
            ],
            fields=facts | {"project": project, "mine": assigned or written},
        )

    async def _pipeline(self, key: str, project: str, path: str) -> WorkItem | None:
        pipeline = await self.get(path)
        if pipeline["status"] != "failed":
            return None
        jobs = [job for job in await self._all(f"{path}/jobs", scope="failed") if not job["allow_failure"]]
        logs = {job["name"]: await self._log(project, job["id"]) for job in jobs[:LOGS_PER_PIPELINE]}
        error = cause_in(next(iter(logs.values()), [])) or pipeline.get("yaml_errors") or ""
        tails = ["\n".join([f"## Log of {name}", *lines[-LOG_LINES:]]) for name, lines in logs.items()]
        title, person = f"Pipeline failed in {project} on {pipeline['ref']}", pipeline.get("user")
        facts = {
            "branch": pipeline["ref"],
            "author": person["name"] if person else "",
            "jobs": ", ".join(job["name"] for job in jobs),
            "error": error[:300],
        }
        updated = datetime.fromisoformat(pipeline["updated_at"])
        return WorkItem(
            key=key,
            stamp=pipeline["updated_at"],
            title=title,
            url=pipeline["web_url"],
            status="failed",
            text=describe(title, facts, *tails),
            updated=updated,
            audience="",  # A log may hold anything.
            events=[WorkEvent("gitlab.pipeline_failed", updated)],
            fields=facts | {"project": project, "mine": self._is_among([person] if person else [])},
        )

    async def _log(self, project: str, job: int) -> list[str]:
        tail = b""
        with suppress(RequestRefused):
            async with self.stream("GET", f"{_path(project)}/jobs/{job}/trace") as response:
                async for chunk in response.aiter_bytes():
                    tail = (tail + chunk)[-LOG_TAIL_BYTES:]
        return script_lines(tail.decode(errors="replace"))

    def _is_among(self, people: list[dict[str, Any]] | None) -> bool:
        return any(person["id"] == self.me["id"] for person in people or ())

    async def _all(self, path: str, **query: Any) -> list[dict[str, Any]]:
        found = []
        for number in self.pages():
            page, headers = await self.ask("GET", path, params=query | {"per_page": 100, "page": number})
            found += page
            if not page or not headers.get("x-next-page", len(page) == 100):
                break
        return found


def _path(project: str) -> str:
    return f"/projects/{quote(project, safe='')}"
