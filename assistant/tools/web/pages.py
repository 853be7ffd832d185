import asyncio
import math
from dataclasses import dataclass

from assistant.tool import Effect, Outcome, Skill, Tool
from assistant.transcript import FETCH_TOOL, mark_foreign
from assistant.turn import Turn
from services.core import Clock, DaywardError, Trust
from services.web.market import find_market
from services.web.pages import Pages
from services.web.search import Recency, SearchResult, WebSearch

PART_CHARACTERS = 6_000


def _listing(results: list[SearchResult], advice: str) -> Outcome:
    if not results:
        return Outcome("Nothing was found.", Trust.FOREIGN)
    text = mark_foreign("web search", "\n\n".join(map(str, results)))
    return Outcome(f"{text}\n{advice}", Trust.FOREIGN, links=tuple(result.url for result in results))


@dataclass
class WebTools:
    search_engines: WebSearch
    clock: Clock
    pages: Pages

    async def web_search(
        self,
        query: str,
        country: str | None = None,
        within: Recency | None = None,
        images: bool = False,
        *,
        turn: Turn,
    ) -> Outcome:
        """Search the internet, with no private details. country: two letters."""
        turn.loaded_tools.add(FETCH_TOOL)
        if images:
            return _listing(
                await self.search_engines.images(query), "You cannot see them: give the best few as links."
            )
        market = await asyncio.to_thread(find_market, country, "", self.clock.today()) if country else None
        return _listing(
            await self.search_engines.pages(query, market.region if market else "us-en", within),
            "These are excerpts; fetch_url reads a page. Link the pages that your answer rests on.",
        )

    async def fetch_url(self, url: str, part: int = 1) -> Outcome:
        """Read a web page. A long one comes in parts."""
        text = await self.pages.read(url)
        parts = math.ceil(len(text) / PART_CHARACTERS)
        if not parts:
            raise DaywardError("The page has no text to read; it may need a browser.")
        if not 1 <= part <= parts:
            raise DaywardError(f"The page has parts 1 to {parts}.")
        shown = mark_foreign("web page", text[(part - 1) * PART_CHARACTERS : part * PART_CHARACTERS])
        return Outcome(shown if parts == 1 else f"{shown}\nPart {part} of {parts}.", Trust.FOREIGN)

    def skill(self) -> Skill:
        tools = [
            Tool(
                self.web_search,
                Effect.READ,
                "Searching the web",
                always_loaded=True,
                rare_arguments=("within", "images"),
                keywords="online google look up news weather forecast recipe opening hours photo picture"
                " image recent",
            ),
            Tool(
                self.fetch_url,
                Effect.FETCH,
                "Reading a web page",
                card={"url": "The site learns whatever stands in this address:\n{}", "part": "Part {}"},
                keywords="open link article website browse summarise http https",
            ),
        ]
        return Skill("web", tools)
