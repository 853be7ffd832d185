import asyncio
from dataclasses import dataclass, replace

from assistant.policy import ADDRESS, stands_in
from assistant.tool import Effect, Outcome, Skill, Tool, TurnChannel
from assistant.transcript import mark_foreign
from assistant.turn import Profile, Turn
from config import Settings
from services.core import Clock, Trust, literal
from services.core.outbox import Message
from services.web.market import find_market

PRODUCT_SEARCH = Profile("product_search", tools=("web_search", "fetch_url"), max_rounds=12)


@dataclass
class ProductTools:
    settings: Settings
    clock: Clock

    async def search_products(
        self, product: str, country: str | None = None, *, turn: Turn, channel: TurnChannel
    ) -> Outcome:
        """Find shops' offers for a product and send the owner a price comparison. Name the model, size and
        any budget. Give a two-letter `country` only if it is not the owner's own."""
        from services.web.offers import Offers, describe, rank

        home = country or self.settings.shopping_country
        market = await asyncio.to_thread(find_market, home, self.clock.zone().key, self.clock.today())
        # With no address in its task, every address among the agent's inputs came from the web.
        product = " ".join(ADDRESS.sub(" ", product).split())
        inner = replace(turn, inputs=[], loaded_tools=set(), show=lambda draft: None)
        task = f"Country: {market.country} ({market.code}), paying in {market.currency}\nProduct: {product}"
        found = await channel.runner.ask_for(PRODUCT_SEARCH, inner, task, Offers)
        offers = rank(
            [offer for offer in found.offers if stands_in(offer.url, inner.inputs)], market.currency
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

    def skill(self) -> Skill:
        tool = Tool(
            self.search_products,
            Effect.READ,
            "Comparing offers",
            keywords="buy shopping cheap cheapest cost deal discount store",
        )
        return Skill("product_search", [tool])
