"""Jira Cloud, or Data Center when no email address is set."""

import re
from datetime import datetime, timedelta
from typing import Any

from config import Settings
from services.core import Clock, DaywardError
from services.work.api import HISTORY, describe
from services.work.atlassian import AtlassianApi, atlassian_login
from services.work.configured import jira_projects
from services.work.items import WorkEvent, WorkItem

FIELDS = "summary,description,status,issuetype,priority,assignee,reporter,labels,duedate,created,updated"
MINE = "assignee = currentUser() AND statusCategory != Done"


class Jira(AtlassianApi):
    name = "Jira"
    token_advice = "Check JIRA_API_TOKEN and, on Jira Cloud, JIRA_EMAIL."

    def __init__(self, settings: Settings, clock: Clock) -> None:
        super().__init__(settings, clock)
        if not settings.jira_api_token:
            raise DaywardError("JIRA_URL is set, but JIRA_API_TOKEN is not.")
        self.root, self.followed = str(settings.jira_url), jira_projects(settings)
        self._options = atlassian_login(settings.jira_email, settings.jira_api_token.get_secret_value())
        self._is_cloud = bool(settings.jira_email)

    async def who_am_i(self) -> dict[str, Any]:
        return dict(await self.get("/rest/api/2/myself"))

    async def listing(self, changed_within: timedelta | None) -> dict[str, str]:
        scope = " OR ".join(["assignee = currentUser()", *(f'project = "{key}"' for key in self.followed)])
        # A span, because Jira reads a date in the time zone of the account's profile.
        recent = f"updated >= -{(changed_within or HISTORY) // timedelta(minutes=1)}m"
        also = MINE if changed_within else "statusCategory != Done"
        jql = f"({scope}) AND ({recent} OR ({also})) ORDER BY created ASC"
        path = "/rest/api/3/search/jql" if self._is_cloud else "/rest/api/2/search"
        stamps: dict[str, str] = {}
        onward: dict[str, Any] = {}
        for _ in self.pages():
            page = await self.get(path, jql=jql, fields="updated", maxResults=100, **onward)
            stamps |= {issue["key"]: issue["fields"]["updated"] for issue in page["issues"]}
            seen = page.get("startAt", 0) + len(page["issues"])
            if token := page.get("nextPageToken"):
                onward = {"nextPageToken": token}
            elif page["issues"] and seen < page.get("total", 0):
                onward = {"startAt": seen}
            else:
                break
        return stamps

    async def fetch(self, key: str) -> WorkItem | None:
        # Version 2 gives text where version 3 gives a tree, and Cloud serves both.
        issue = await self.get(f"/rest/api/2/issue/{key}", fields=f"{FIELDS},security,comment")
        key, fields = issue["key"], issue["fields"]
        project, updated = key.rpartition("-")[0], datetime.fromisoformat(fields["updated"])
        facts = {
            "status": _name(fields["status"]),
            "type": _name(fields.get("issuetype")),
            "priority": _name(fields.get("priority")),
            "assignee": _name(fields.get("assignee")),
            "author": _name(fields.get("reporter")),
            "labels": ", ".join(fields.get("labels") or ()),
            "due": fields.get("duedate"),
        }
        comments = [
            f"{_name(comment.get('author'))}, {comment['created'][:10]}: {comment['body']}"
            for comment in (fields.get("comment") or {}).get("comments", [])
            if not comment.get("visibility") and comment.get("jsdPublic", True)
        ]
        identity = "accountId" if "accountId" in self.me else "name"
        mine = (fields.get("assignee") or {}).get(identity) == self.me[identity]
        is_duty = mine and fields["status"]["statusCategory"]["key"] != "done"
        return WorkItem(
            key=key,
            stamp=fields["updated"],
            title=fields["summary"],
            url=f"{self.root}/browse/{key}",
            status=facts["status"],
            text=describe(f"{key} {fields['summary']}", facts, fields.get("description"), *comments),
            updated=updated,
            audience="" if fields.get("security") else f"jira:{project}",
            duty="ticket" if is_duty else "",
            events=[
                WorkEvent("jira.created", datetime.fromisoformat(fields["created"])),
                WorkEvent("jira.updated", updated, fields["updated"]),
                *([WorkEvent("jira.assigned", updated)] if mine else []),
            ],
            fields=facts | {"project": project, "mine": mine},
        )

    async def create(self, project: str, issue_type: str, title: str, description: str) -> str:
        """The new ticket's key. The description stays text: it mentions nobody and embeds nothing."""
        fields: dict[str, Any] = {"project": {"key": project}, "issuetype": {"name": issue_type}}
        if description and self._is_cloud:
            lines = [[{"type": "text", "text": line}] if line else [] for line in description.splitlines()]
            paragraphs = [{"type": "paragraph", "content": line} for line in lines]
            fields["description"] = {"type": "doc", "version": 1, "content": paragraphs}
        elif description:
            contained = re.sub(r"\{(?=noformat)", "{ ", description, flags=re.IGNORECASE)
            fields["description"] = f"{{noformat}}\n{contained}\n{{noformat}}"
        path = f"/rest/api/{3 if self._is_cloud else 2}/issue"
        created, _ = await self.ask("POST", path, json={"fields": fields | {"summary": title}})
        return str(created["key"])


def _name(value: dict[str, Any] | None) -> str:
    return str(value.get("displayName") or value.get("name") or "") if value else ""
