"""Web and image search through ddgs, which needs no key and no particular model provider."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal

from services.core import DaywardError, Unavailable, shorten
from services.core.child import in_child
from services.web.child import ask_engines

MAX_RESULTS = 8
SECONDS = 30

Recency = Literal["day", "week", "month", "year"]


async def _ask_in_child(kind: str, query: str, options: dict[str, Any]) -> list[dict[str, Any]]:
    return await in_child(ask_engines, kind, query, options)


@dataclass(frozen=True)
class SearchResult:
    title: str
    url: str
    detail: str

    def __str__(self) -> str:
        return f"{shorten(self.title, 120)}\n{self.url}\n{shorten(self.detail, 300)}"


@dataclass(frozen=True)
class WebSearch:
    ask: Callable[[str, str, dict[str, Any]], Awaitable[list[dict[str, Any]]]] = _ask_in_child

    async def pages(self, query: str, region: str, within: Recency | None = None) -> list[SearchResult]:
        found = await self._search("text", query, region=region, timelimit=within and within[0])
        return [SearchResult(hit["title"], hit["href"], hit["body"]) for hit in found]

    async def images(self, query: str) -> list[SearchResult]:
        found = await self._search("images", query)
        return [SearchResult(hit["title"], hit["image"], f"On the page {hit['url']}") for hit in found]

    async def _search(self, kind: str, query: str, **options: object) -> list[dict[str, Any]]:
        if not 0 < len(query.strip()) <= 500:
            raise DaywardError("A search needs a few words, in at most 500 characters.")
        try:
            async with asyncio.timeout(SECONDS):
                return await self.ask(kind, query, options | {"max_results": MAX_RESULTS})
        except TimeoutError:
            raise Unavailable(f"The search engines did not answer within {SECONDS} seconds.") from None
