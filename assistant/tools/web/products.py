import asyncio
from dataclasses import replace

from assistant.policy import ADDRESS, stands_in
from assistant.runner import TurnRunner
from assistant.tool import Effect, Outcome, Tool
from assistant.transcript import mark_foreign
from assistant.turn import Profile, Turn
from config import Settings
from services.core import Clock, Trust, literal
from services.core.outbox import Message, Outbox
from services.web.market import find_market

PRODUCT_SEARCH = Profile("product_search", tools=("web_search", "fetch_url"), max_rounds=12)


async def search_products(
    product: str,
    country: str | None = None,
    *,
    runner: TurnRunner,
    turn: Turn,
    settings: Settings,
    clock: Clock,
    outbox: Outbox,
) -> Outcome:
    """Find shops' offers for a product and send the owner a price comparison. Name the model, size and
    any budget. Give a two-letter `country` only if it is not the owner's own."""
    from services.web.offers import Offers, describe, rank

    home = country or settings.shopping_country
    market = await asyncio.to_thread(find_market, home, clock.zone().key, clock.today())
    # With no address in its task, every address among the agent's inputs came from the web.
    product = " ".join(ADDRESS.sub(" ", product).split())
    inner = replace(turn, inputs=[], loaded_tools=set(), show=lambda draft: None)
    task = f"Country: {market.country} ({market.code}), paying in {market.currency}\nProduct: {product}"
    found = await runner.ask_for(PRODUCT_SEARCH, inner, task, Offers)
    offers = rank([offer for offer in found.offers if stands_in(offer.url, inner.inputs)], market.currency)
    if not offers:
        return Outcome(f"No offer with a price was found for {market.country}.", Trust.FOREIGN)
    comparison = describe(offers)
    title = f"🛒 **{literal(product[:100])}** · {market.country}"
    caution = "_As read from the web just now. Check the price in the shop._"
    outbox.put(Message(f"{title}\n\n{comparison}\n\n{caution}", trust=Trust.FOREIGN))
    return Outcome(
        f"{mark_foreign('offers', comparison)}\nThe owner has this list. Add one sentence; do not repeat it.",
        Trust.FOREIGN,
        links=tuple(offer.url for offer in offers),
    )


SEARCH_PRODUCTS = Tool(
    run=search_products,
    effect=Effect.READ,
    activity="Comparing offers",
    keywords="buy shopping cheap cheapest cost deal discount store",
)
