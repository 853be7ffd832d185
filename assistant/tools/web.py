"""Searching and reading the web, and comparing offers."""

import asyncio
import math
from dataclasses import replace

from assistant.policy import ADDRESS, holds_url
from assistant.tool import Effect, Outcome, Skill, Tool, TurnChannel
from assistant.transcript import FETCH_TOOL, mark_foreign
from assistant.turn import Profile, Turn
from config import Settings
from services.core import Clock, DaywardError, Trust, literal
from services.core.outbox import Message
from services.web.market import find_market
from services.web.pages import Pages
from services.web.search import Recency, SearchResult, WebSearch

PART_CHARACTERS = 6_000
PRODUCT_SEARCH = Profile("product_search", tools=("web_search", "fetch_url"), max_rounds=12)


def _listing(results: list[SearchResult], advice: str) -> Outcome:
    if not results:
        return Outcome("Nothing was found.", Trust.FOREIGN)
    text = mark_foreign("web search", "\n\n".join(map(str, results)))
    return Outcome(f"{text}\n{advice}", Trust.FOREIGN, links=tuple(result.url for result in results))


def web_skill(search_engines: WebSearch, clock: Clock, pages: Pages) -> Skill:
    async def web_search(
        query: str,
        country: str | None = None,
        within: Recency | None = None,
        images: bool = False,
        *,
        turn: Turn,
    ) -> Outcome:
        """Send no private details. country: two letters."""
        turn.loaded_tools.add(FETCH_TOOL)
        if images:
            return _listing(
                await search_engines.images(query), "You cannot see them: give the best few as links."
            )
        market = await asyncio.to_thread(find_market, country, "", clock.today()) if country else None
        return _listing(
            await search_engines.pages(query, market.region if market else "us-en", within),
            "These are excerpts; fetch_url reads a page. Link the pages that your answer rests on.",
        )

    async def fetch_url(url: str, part: int = 1) -> Outcome:
        """Read a web page. A long one comes in parts."""
        text = await pages.read(url)
        parts = math.ceil(len(text) / PART_CHARACTERS)
        if not parts:
            raise DaywardError("The page has no text to read; it may need a browser.")
        if not 1 <= part <= parts:
            raise DaywardError(f"The page has parts 1 to {parts}.")
        shown = mark_foreign("web page", text[(part - 1) * PART_CHARACTERS : part * PART_CHARACTERS])
        return Outcome(shown if parts == 1 else f"{shown}\nPart {part} of {parts}.", Trust.FOREIGN)

    tools = [
        Tool(
            web_search,
            Effect.READ,
            "Searching the web",
            always_loaded=True,
            rare_arguments=("within", "images"),
            keywords="online google look up news weather forecast recipe opening hours photo picture"
            " image recent",
        ),
        Tool(
            fetch_url,
            Effect.FETCH,
            "Reading a web page",
            card={"url": "The site learns whatever stands in this address:\n{}", "part": "Part {}"},
            keywords="open link article website browse summarise http https",
        ),
    ]
    return Skill("web", tools, alias="web_search")


def products_skill(settings: Settings, clock: Clock) -> Skill:
    async def search_products(
        product: str, country: str | None = None, *, turn: Turn, channel: TurnChannel
    ) -> Outcome:
        """Find shops' offers for a product and send the owner a price comparison. Name the model, size and
        any budget. Give a two-letter `country` only if it is not the owner's own."""
        from services.web.offers import ProductOffers, describe, rank

        home = country or settings.shopping_country
        market = await asyncio.to_thread(find_market, home, clock.zone().key, clock.today())
        # With no address in its task, every address among the agent's inputs came from the web.
        product = " ".join(ADDRESS.sub(" ", product).split())
        inner = replace(turn, inputs=[], loaded_tools=set(), show=lambda draft: None)
        task = f"Country: {market.country} ({market.code}), paying in {market.currency}\nProduct: {product}"
        found = await channel.runner.ask_for(PRODUCT_SEARCH, inner, task, ProductOffers)
        offers = rank(
            [offer for offer in found.offers if holds_url(offer.url, inner.inputs)], market.currency
        )
        if not offers:
            return Outcome(f"No offer with a price was found for {market.country}.", Trust.FOREIGN)
        comparison = describe(offers)
        title = f"🛒 **{literal(product[:100])}** · {market.country}"
        caution = "_As read from the web just now. Check the price in the shop._"
        channel.outbox.put(Message(f"{title}\n\n{comparison}\n\n{caution}", trust=Trust.FOREIGN))
        return Outcome(
            f"{mark_foreign('offers', comparison)}\nThe owner has this list."
            " Add one sentence; do not repeat it.",
            Trust.FOREIGN,
            links=tuple(offer.url for offer in offers),
        )

    tool = Tool(
        search_products,
        Effect.READ,
        "Comparing offers",
        keywords="buy shopping cheap cheapest cost deal discount store",
    )
    return Skill("product_search", [tool], alias="web_search")
