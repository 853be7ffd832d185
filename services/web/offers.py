"""ProductOffers that a model has read off the web: code compares and words them."""

from decimal import Decimal
from urllib.parse import quote, urlsplit

from pydantic import BaseModel, Field

from services.core import literal

MAX_SHOWN = 6


class Offer(BaseModel, defer_build=True):
    name: str = Field(description="The product as the shop names it, with its size or variant")
    url: str
    price: float
    currency: str = Field(description="ISO 4217 code")
    shipping: float | None = Field(None, description="0 if free; null if not stated")
    old_price: float | None = Field(None, description="Before a discount that the shop states")
    rating: float | None = Field(None, description="Out of 5")
    in_stock: bool | None = None
    used: bool = Field(False, description="Second-hand or refurbished")

    @property
    def total(self) -> Decimal:
        return Decimal(str(self.price)) + Decimal(str(max(0, self.shipping or 0)))


class ProductOffers(BaseModel, defer_build=True):
    offers: list[Offer]


def rank(offers: list[Offer], currency: str) -> list[Offer]:
    """Cheapest first, with those in other currencies and those sold out after."""
    priced = (offer for offer in offers if 0 < offer.price < 1e12)
    real = {(it.url, it.name): it.model_copy(update={"currency": it.currency.upper()}) for it in priced}
    return sorted(
        real.values(),
        key=lambda offer: (offer.in_stock is False, offer.currency != currency, offer.currency, offer.total),
    )[:MAX_SHOWN]


def _money(amount: float | Decimal, currency: str) -> str:
    return f"{amount:,.2f}".removesuffix(".00") + f" {literal(currency[:3])}"


def describe(offers: list[Offer]) -> str:
    """Ranked offers as a Markdown list. The shop is the address's host, not what a page calls itself."""
    lines = []
    for number, offer in enumerate(offers, 1):
        facts = ["free shipping" if offer.shipping == 0 else "shipping not stated"]
        if offer.shipping and offer.shipping > 0:
            facts = [f"with {_money(offer.shipping, offer.currency)} shipping"]
        if offer.currency == offers[0].currency and offer.total > offers[0].total:
            facts.append(f"{_money(offer.total - offers[0].total, offer.currency)} more than the first")
        if offer.old_price and offer.old_price > offer.price:
            facts.append(f"{1 - offer.price / offer.old_price:.0%} off")
        if offer.rating and 0 < offer.rating <= 5:
            facts.append(f"★ {offer.rating:.1f}")
        facts += ["used"] * offer.used + ["out of stock"] * (offer.in_stock is False)
        shop = (urlsplit(offer.url).hostname or "").removeprefix("www.")
        link = f"[{literal(shop)}]({quote(offer.url, safe=':/?#@!$&+,;=%')})"
        lines.append(
            f"{number}. **{_money(offer.total, offer.currency)}** at {link}\n"
            f"   {literal(offer.name[:100])}\n   {' · '.join(facts)}"
        )
    return "\n".join(lines)
