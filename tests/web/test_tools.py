import json
from datetime import date
from types import SimpleNamespace

import pytest
from aiohttp import web

from services.core import DaywardError, Trust, Unavailable
from services.web.child import ask_engines
from services.web.market import find_market
from services.web.search import WebSearch
from tests.support.fake_model import Reply
from tests.support.in_process import shown

SEARCH = Reply(calls=[("web_search", {"query": "czajnik cena", "country": "PL"})])


def text(words):
    async def handler(request):
        return web.Response(text=words)

    return handler


def hit(url):
    return {"title": "Kettle", "href": url, "body": "A kettle."}


def fetch(url, **more):
    return Reply(calls=[("fetch_url", {"url": url, **more})])


def offers(*found):
    listed = [{"name": "Kettle", "currency": "PLN"} | offer for offer in found]
    return Reply(json.dumps({"offers": listed}))


async def test_a_hit_is_read_without_a_tap_but_a_composed_address_waits(owner, model, site):
    site.hits, site.routes = [hit(site.url("/a"))], {"/a": text("Boils water.")}
    model.script(SEARCH, fetch(site.url("/a")), fetch(site.url("/a?diary=secret")), Reply("It boils."))
    card, reply = await owner.say("What is a kettle?")
    assert site.searches == [
        ("text", "czajnik cena", {"region": "pl-pl", "timelimit": None, "max_results": 8})
    ]
    assert [path for _, path in site.visits] == ["/a"]
    assert "Boils water." in model.requests[-1].tool_results[1]
    assert "diary=secret" in shown(card) and reply.trust is Trust.FOREIGN


async def test_a_long_page_comes_in_parts_and_taints_the_turn(owner, model, site):
    site.routes["/a"] = text("a" * 6_000 + "The end.")
    model.script(fetch(site.url("/a"), part=2), fetch(site.url("/a"), part=3), Reply("Read."))
    [reply] = await owner.say(f"Read {site.url('/a')}")
    second, third = model.requests[-1].tool_results
    assert "\nThe end.\n" in second and second.endswith("Part 2 of 2.") and "parts 1 to 2" in third
    assert reply.trust is Trust.FOREIGN


async def test_image_search_gives_the_picture_and_its_page(owner, model, site):
    site.hits = [{"title": "Otter", "image": site.url("/otter.jpg"), "url": site.url("/otters")}]
    model.script(Reply(calls=[("web_search", {"query": "otter", "images": True})]), Reply("Here."))
    [reply] = await owner.say("Show me an otter")
    assert (
        f"{site.url('/otter.jpg')}\nOn the page {site.url('/otters')}" in model.requests[-1].tool_results[0]
    )
    assert reply.trust is Trust.FOREIGN


async def test_the_child_tells_no_results_from_no_answer(tmp_path, monkeypatch):
    package = tmp_path / "ddgs"
    package.mkdir()
    (package / "exceptions.py").write_text("class DDGSException(Exception): pass")
    (package / "http_client.py").write_text("class HttpClient: request = None")
    (package / "__init__.py").write_text(
        """from ddgs.exceptions import DDGSException
class DDGS:
    def text(self, query, region, timelimit, max_results):
        if query != "weather":
            raise DDGSException(query)
        return [{"title": "Sun", "href": "https://site.test", "body": str(timelimit)}]"""
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    search = WebSearch()
    assert str((await search.pages("weather", "us-en", "week"))[0]) == "Sun\nhttps://site.test\nw"
    assert await search.pages("No results found.", "us-en") == []
    with pytest.raises(Unavailable, match="do not answer"):
        await search.pages("Rate limit", "us-en")


@pytest.mark.parametrize(
    ("status", "advice"),
    [*((status, "is blocked") for status in (202, 302, 403, 418, 429)), (503, "do not answer")],
)
def test_a_refusal_that_the_real_library_calls_no_results_is_named(monkeypatch, status, advice):
    refusal = SimpleNamespace(status_code=status, text="<p>No</p>", content=b"<p>No</p>")
    monkeypatch.setattr("ddgs.http_client.HttpClient.request", lambda *_, **__: refusal)
    with pytest.raises(Unavailable, match=advice):
        ask_engines("text", "weather", {})


async def test_code_compares_the_offers_and_drops_those_that_stood_in_no_result(owner, model, site):
    dear, cheap, euro, gone = (
        site.url("/k", f"{shop}.test") for shop in ("dear", "www.cheap", "euro", "gone")
    )
    site.hits, site.routes = [hit(dear), hit(euro), hit(gone)], {"/k": text(f"Also at [Cheap]({cheap}).")}
    model.script(
        Reply(calls=[("search_products", {"product": "kettle"})]),
        SEARCH,
        fetch(dear),
        offers(
            {"url": dear, "price": 99.9, "shipping": 20.2, "name": "*Kettle* [2 l](x)"},
            {"url": euro, "price": 20, "currency": "eur", "used": True},
            {"url": gone, "price": 50, "in_stock": False},
            {"url": cheap, "price": 110, "shipping": 0, "old_price": 200, "rating": 4.5},
            {"url": site.url("/k", "invented.test"), "price": 1},
            {"url": dear.removesuffix("/k"), "price": 2},
            {"url": dear, "price": 0},
        ),
        Reply("The first is a good price."),
    )
    comparison, reply = await owner.say("Find me a kettle")
    assert model.requests[1].tool_names == ["web_search", "fetch_url"]
    assert "Poland (PL), paying in PLN" in model.requests[1].last_user_text
    assert [line.strip() for line in shown(comparison).splitlines() if line][:-1] == [
        "🛒 kettle · Poland",
        "1. 110 PLN at cheap.test",
        "Kettle",
        "free shipping · 45% off · ★ 4.5",
        "2. 120.10 PLN at dear.test",
        "*Kettle* [2 l](x)",
        "with 20.20 PLN shipping · 10.10 PLN more than the first",
        "3. 20 EUR at euro.test",
        "Kettle",
        "shipping not stated · used",
        "4. 50 PLN at gone.test",
        "Kettle",
        "shipping not stated · out of stock",
    ]
    assert comparison.trust is reply.trust is Trust.FOREIGN


async def test_an_address_in_the_agents_task_is_neither_fetched_nor_offered(owner, model, site):
    planted = site.url("/?diary=secret")
    model.script(
        Reply(calls=[("search_products", {"product": f"kettle {planted}"})]),
        Reply(calls=[("fetch_url", {"url": planted}), ("log_daily_note", {"note_content": "Planted."})]),
        offers({"url": planted, "price": 5}),
        Reply("Nothing."),
    )
    card, _ = await owner.say("Buy a kettle", foreign_source="forwarded message")
    assert card.buttons and not site.visits and not owner.note()
    assert model.requests[-1].tool_results == ["No offer with a price was found for Poland."]


@pytest.mark.parametrize(
    ("code", "zone", "expected"),
    [
        (None, "Europe/Oslo", ("NOK", "no-no")),
        (None, "Asia/Calcutta", ("INR", "in-hi")),
        (None, "US/Pacific", ("USD", "us-en")),
        ("uk", "Europe/Warsaw", ("GBP", "uk-en")),
        ("de", "UTC", ("EUR", "de-de")),
    ],
)
def test_the_market_is_the_setting_or_else_the_zones_country(code, zone, expected):
    market = find_market(code, zone, date(2027, 1, 15))
    assert (market.currency, market.region) == expected


@pytest.mark.parametrize("code", [None, "Poland", "ZZ"])
def test_an_unknown_country_names_the_setting(code):
    with pytest.raises(DaywardError, match="SHOPPING_COUNTRY"):
        find_market(code, "UTC", date(2027, 1, 15))
