"""A public page as readable text."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass

import httpx2  # noqa: TID251 - the address guard needs a bare transport

from services.core import DaywardError, Unavailable
from services.core.child import in_child
from services.web.addresses import Address, all_public, resolve
from services.web.child import read_html

MAX_BYTES = 5_000_000
MAX_REDIRECTS = 5
SECONDS = 30
CONNECT_SECONDS = 5
_HEADERS = {
    "User-Agent": "Mozilla/5.0 (compatible; Dayward)",
    "Accept": "text/html,application/xhtml+xml,text/*;q=0.9,*/*;q=0.5",
}


@dataclass(frozen=True)
class Pages:
    resolve: Callable[[str], Awaitable[list[Address]]] = resolve
    allows: Callable[[Sequence[Address]], bool] = all_public

    async def read(self, address: str) -> str:
        try:
            async with asyncio.timeout(SECONDS):
                return await self._follow(httpx2.URL(address.strip()))
        except (TimeoutError, httpx2.TimeoutException):
            raise Unavailable(f"The page could not be read within {SECONDS} seconds.") from None
        except (httpx2.InvalidURL, UnicodeError):
            raise DaywardError("That is not a valid web address.") from None
        except httpx2.HTTPError as error:
            raise Unavailable(f"The site gave no proper answer ({type(error).__name__}).") from None

    async def _follow(self, url: httpx2.URL) -> str:
        for _ in range(MAX_REDIRECTS + 1):
            # A transport, not a client: no proxy from the environment, no cookies, no redirects of its own.
            # One for each hop, since a connection is verified for one name only.
            transport = await asyncio.to_thread(httpx2.AsyncHTTPTransport)
            async with transport, aclosing(await self._request(transport, url)) as response:
                if not response.has_redirect_location:
                    return await _text(response, url)
                url = url.join(response.headers["Location"])
        raise DaywardError(f"The page redirects more than {MAX_REDIRECTS} times.")

    async def _request(self, transport: httpx2.AsyncHTTPTransport, url: httpx2.URL) -> httpx2.Response:
        if url.scheme not in ("http", "https") or not url.host or url.userinfo or (url.port or 0) > 65535:
            raise DaywardError("Only http:// and https:// addresses without a password can be read.")
        host = url.raw_host.decode()
        try:
            addresses = await self.resolve(host)
        except OSError:
            raise Unavailable("The site was not found. Check the address and the connection.") from None
        if not self.allows(addresses):
            raise DaywardError("That leads to a private or local address, and only public ones are read.")
        for address in addresses:
            # The checked address is dialled, so that a second look-up cannot lead elsewhere.
            request = httpx2.Request(
                "GET",
                url.copy_with(host=str(address)),
                headers=_HEADERS | {"Host": url.netloc.decode(), "Accept-Encoding": "gzip"},
                extensions={"sni_hostname": host, "timeout": {"connect": CONNECT_SECONDS}},
            )
            try:
                return await transport.handle_async_request(request)
            except (httpx2.ConnectError, httpx2.ConnectTimeout):
                continue
        raise Unavailable("The site takes no connection, or its certificate is not valid.")


async def _text(response: httpx2.Response, url: httpx2.URL) -> str:
    if not response.is_success:
        status = response.status_code
        raise DaywardError(f"The site answered {status} {httpx2.codes.get_reason_phrase(status)}.")
    kind = response.headers.get("Content-Type", "text/html").partition(";")[0].strip().lower()
    if not (kind.startswith("text/") or kind.endswith(("json", "xml"))):
        raise DaywardError("That is a file, such as a PDF or a picture. Only pages and text can be read.")
    body = bytearray()
    async for chunk in response.aiter_bytes():  # decompressed, at most a megabyte at a time
        body += chunk
        if len(body) > MAX_BYTES:
            raise DaywardError(f"The page is larger than {MAX_BYTES // 1_000_000} MB.")
    if "html" not in kind:
        return body.decode(response.encoding or "utf-8", "replace")
    charset = response.encoding if response.charset_encoding else None
    return await in_child(read_html, bytes(body), charset, str(url))
