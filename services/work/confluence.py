"""Confluence Cloud's pages, keyed by their number."""

import asyncio
import html
import re
from collections.abc import AsyncIterator
from datetime import datetime, timedelta
from html.parser import HTMLParser
from typing import Any
from urllib.parse import parse_qs, urlsplit

from config import Settings, listed
from services.core import Clock, DaywardError
from services.work.api import RequestRefused, describe
from services.work.atlassian import AtlassianApi, atlassian_login
from services.work.items import WorkEvent, WorkItem

_CDATA = re.compile(r"<!\[CDATA\[(.*?)\]\]>", re.DOTALL)
_OPENINGS = {f"h{level}": f"\n\n{'#' * level} " for level in range(1, 7)}
_OPENINGS |= {"li": "\n- ", "ac:task": "\n- ", "tr": "\n", "td": " | ", "th": " | ", "br": "\n"}
_BLOCKS = {"p", "table", "ul", "ol", "pre", "ac:plain-text-body", *(f"h{level}" for level in range(1, 7))}
_UNSEEN = {"ac:parameter", "ac:task-id", "ac:task-uuid", "ac:placeholder", "ac:adf-attribute"}


class Confluence(AtlassianApi):
    name = "Confluence"
    token_advice = "Check CONFLUENCE_API_TOKEN and CONFLUENCE_EMAIL."
    rechecks = 200  # Restricting a page, or one above it, makes no new version.

    def __init__(self, settings: Settings, clock: Clock) -> None:
        super().__init__(settings, clock)
        self.root = f"{str(settings.confluence_url).removesuffix('/wiki')}/wiki"
        same_site = self.root == f"{settings.jira_url}/wiki"
        token = settings.confluence_api_token or (settings.jira_api_token if same_site else None)
        self.followed = listed(settings.confluence_spaces)
        if not token or not self.followed:
            missing = "CONFLUENCE_SPACES" if token else "CONFLUENCE_API_TOKEN"
            raise DaywardError(f"CONFLUENCE_URL is set, but {missing} is not.")
        email = settings.confluence_email or settings.jira_email
        self._options = atlassian_login(email, token.get_secret_value())
        self._spaces: dict[str, str] = {}
        self._restricted: dict[str, bool] = {}

    async def who_am_i(self) -> dict[str, Any]:
        me = dict(await self.get("/rest/api/user/current"))
        if me.get("type") == "anonymous":
            raise self.wrong_token()
        return me

    async def listing(self, changed_within: timedelta | None) -> dict[str, str]:
        spaces = self._all("/api/v2/spaces", keys=",".join(self.followed))
        self._spaces = {space["id"]: space["key"] async for space in spaces}
        if unknown := [key for key in self.followed if key not in self._spaces.values()]:
            raise DaywardError(f"Confluence shows you no space {unknown[0]}. Check CONFLUENCE_SPACES.")
        stamps = {}
        query = {"space-id": ",".join(self._spaces), "status": "current", "sort": "-modified-date"}
        async for page in self._all("/api/v2/pages", **query):
            age = self.clock.now() - datetime.fromisoformat(page["version"]["createdAt"])
            if changed_within and age > changed_within:
                break
            stamps[page["id"]] = _stamp(page)
        return stamps

    async def fetch(self, key: str) -> WorkItem | None:
        page = await self.get(f"/api/v2/pages/{key}", **{"body-format": "storage"})
        if page["status"] != "current":
            return None
        if page["spaceId"] not in self._spaces:
            self._spaces[page["spaceId"]] = (await self.get(f"/api/v2/spaces/{page['spaceId']}"))["key"]
        space, updated = self._spaces[page["spaceId"]], datetime.fromisoformat(page["version"]["createdAt"])
        body = await asyncio.to_thread(text_of, page["body"]["storage"]["value"])
        return WorkItem(
            key=key,
            stamp=_stamp(page),
            title=page["title"],
            url=self.root + page["_links"]["webui"],
            status="current",
            text=describe(page["title"], {"space": space}, body),
            updated=updated,
            audience="" if await self._is_restricted("page", key, page) else f"confluence:{space}",
            events=[WorkEvent("confluence.updated", updated, str(page["version"]["number"]))],
            fields={"space": space},
        )

    async def _is_restricted(self, kind: str, key: str, content: dict[str, Any] | None = None) -> bool:
        """A restriction also holds for all that is below it. What cannot be told counts as restricted."""
        if key not in self._restricted:
            self._restricted[key] = True
            try:
                path = f"/rest/api/content/{key}/restriction/byOperation/read"
                read = await self.get(path, expand="restrictions.user,restrictions.group")
                if not any(read["restrictions"][who]["results"] for who in ("user", "group")):
                    content = content or await self.get(f"/api/v2/{kind}s/{key}")
                    parent = content.get("parentId")
                    self._restricted[key] = bool(parent) and await self._is_restricted(
                        content["parentType"], content["parentId"]
                    )
            except RequestRefused:
                return True
        return self._restricted[key]

    async def _all(self, path: str, **query: Any) -> AsyncIterator[dict[str, Any]]:
        for _ in self.pages():
            page = await self.get(path, limit=250, **query)
            for result in page["results"]:
                yield result
            # Only the cursor is taken from the link, so that the token goes nowhere else.
            if not (cursor := parse_qs(urlsplit(page["_links"].get("next", "")).query).get("cursor")):
                return
            query["cursor"] = cursor[0]


def _stamp(page: dict[str, Any]) -> str:
    return f"{page['version']['number']}:{page['spaceId']}:{page.get('parentId')}"


class _Text(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._unseen = self._cells = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._unseen += tag in _UNSEEN
        self._cells += tag in ("td", "th", "li")
        shown = (f"{value} " for name, value in attrs if name in ("ri:content-title", "datetime"))
        self.parts += [_OPENINGS.get(tag, " " * (tag == "ac:task-body")), *shown]

    def handle_endtag(self, tag: str) -> None:
        self._unseen -= tag in _UNSEEN
        self._cells -= tag in ("td", "th", "li")
        if tag in _BLOCKS:
            self.parts.append(" " if self._cells else "\n\n")

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            self.parts.append(data)


def text_of(storage: str) -> str:
    """Confluence's XHTML keeps code in CDATA and links in attributes, which readers of web pages drop."""
    reader = _Text()
    reader.feed(_CDATA.sub(lambda code: html.escape(code[1]), storage))
    reader.close()
    return re.sub(r"\n{3,}", "\n\n", "".join(reader.parts)).strip()
