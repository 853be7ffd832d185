"""Every name here leads to the test's own server."""

import asyncio
import gzip
import ssl
import subprocess
import tracemalloc

import pytest
from aiohttp import web

from services.core import DaywardError
from services.web import pages
from services.web.pages import Pages
from tests.support.fake_web import OURS

STORY = "Zażółć gęślą jaźń, said the heron to the otter, and then it flew over the river. " * 6
ARTICLE = f"""<html><head><title>The heron</title><script>var tracker;</script>
<script type="application/ld+json">{{"offers": {{"price": 12.5, "priceCurrency": "PLN"}}}}</script></head>
<body><nav><a href="/">Main menu</a></nav>
<article><p>{STORY} <a href="/otter">The otter</a></p></article></body>"""


def answer(body=b"", status=200, **headers):
    async def handler(request):
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        return web.Response(body=body, status=status, headers={"Content-Type": "text/plain"} | named)

    return handler


async def test_a_page_gives_its_title_text_links_and_price_in_its_own_encoding(owner, site):
    site.routes["/a"] = answer(ARTICLE.encode("iso-8859-2"), Content_Type="text/html; charset=iso-8859-2")
    text = await owner.app.pages.read(site.url("/a"))
    assert text.startswith("The heron") and STORY.strip() in text and '"price": 12.5' in text
    assert f"({site.url('/otter')})" in text
    assert "tracker" not in text and "Main menu" not in text


async def test_by_default_our_own_loopback_server_is_refused_unvisited(site):
    with pytest.raises(DaywardError, match="private or local"):
        await Pages().read(f"{site.origin}/")
    with pytest.raises(DaywardError, match="private or local"):
        await Pages(site.resolve).read(site.url("/"))
    assert not site.visits


async def test_each_hop_is_resolved_once_and_dialled_at_that_address(site):
    names = []

    async def resolve(host):
        names.append(host)
        return OURS

    site.routes = {"/a": answer(status=302, Location=site.url("/b", "żółw.test")), "/b": answer(b"Here.")}
    assert await Pages(resolve, OURS.__eq__).read(site.url("/a")) == "Here."
    assert names == ["site.test", "xn--w-uga1v8h.test"]
    assert [host for host, _ in site.visits] == [f"{name}:{site.port}" for name in names]


async def test_the_rule_is_asked_again_at_a_redirect(site):
    verdicts = iter([True, False])
    site.routes["/a"] = answer(status=307, Location="/b")
    with pytest.raises(DaywardError, match="private or local"):
        await Pages(site.resolve, lambda addresses: next(verdicts)).read(site.url("/a"))
    assert [path for _, path in site.visits] == ["/a"]


@pytest.mark.parametrize(
    ("route", "message"),
    [
        (answer(status=302, Location="/a"), "redirects more than 5"),
        (answer(status=302, Location="ftp://site.test/a"), "Only http"),
        (answer(status=403), "403 Forbidden"),
        (answer(b"%PDF", Content_Type="application/pdf"), "Only pages and text"),
        (answer(b"x" * 5_000_001), "larger than 5 MB"),
        (answer(b"not gzip", Content_Encoding="gzip"), "no proper answer"),
    ],
)
async def test_what_cannot_be_read_is_named(owner, site, route, message):
    site.routes["/a"] = route
    with pytest.raises(DaywardError, match=message):
        await owner.app.pages.read(site.url("/a"))


async def test_an_unknown_charset_is_read_as_utf8(owner, site):
    site.routes["/a"] = answer("żółw".encode(), Content_Type="text/plain; charset=nonsense")
    assert await owner.app.pages.read(site.url("/a")) == "żółw"


@pytest.mark.parametrize(
    "address", ["", "site.test", "file:///a", "http://", "http://a:b@site.test:{}", "http://site.test:x"]
)
async def test_a_bad_address_is_refused(owner, site, address):
    with pytest.raises(DaywardError, match="address"):
        await owner.app.pages.read(address.format(site.port))
    assert not site.visits


async def test_the_size_limit_counts_after_decompression_and_bounds_memory(owner, site):
    site.routes["/a"] = answer(gzip.compress(bytes(60_000_000), 1), Content_Encoding="gzip")
    tracemalloc.start()
    try:
        with pytest.raises(DaywardError, match="larger than 5 MB"):
            await owner.app.pages.read(site.url("/a"))
        assert tracemalloc.get_traced_memory()[1] < 15_000_000
    finally:
        tracemalloc.stop()


async def test_a_page_that_drips_for_ever_meets_the_total_time_limit(owner, site, monkeypatch):
    async def drip(request):
        response = web.StreamResponse(headers={"Content-Type": "text/plain"})
        await response.prepare(request)
        while True:
            await response.write(b".")
            await asyncio.sleep(0.02)

    monkeypatch.setattr(pages, "SECONDS", 0.5)
    site.routes["/a"] = drip
    with pytest.raises(DaywardError, match="within"):
        await owner.app.pages.read(site.url("/a"))


async def test_the_certificate_is_checked_against_the_name(owner, site, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = (
        "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=site.test -addext subjectAltName=DNS:site.test"
    )
    subprocess.run([*make.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate, key)
    handlers = web.Server(answer(b"Secure."))
    async with await asyncio.get_running_loop().create_server(
        handlers, "127.0.0.1", 0, ssl=context
    ) as server:
        port = server.sockets[0].getsockname()[1]
        assert await owner.app.pages.read(f"https://site.test:{port}/") == "Secure."
        with pytest.raises(DaywardError, match="certificate"):
            await owner.app.pages.read(f"https://other.test:{port}/")
