"""The HTTP client for the owner's own servers and accounts. Addresses from elsewhere go to services.web."""

import asyncio
import ssl
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

from services.core.errors import Unavailable

if TYPE_CHECKING:
    import httpx2

type Client = httpx2.AsyncClient
type Response = httpx2.Response


@asynccontextmanager
async def http_client(timeout: float | None, **options: Any) -> AsyncIterator[Client]:
    """`options` are those of httpx2.AsyncClient."""

    def build() -> Client:
        import httpx2

        headers = httpx2.Headers(options.pop("headers", None))
        headers.setdefault("User-Agent", "Dayward")
        return httpx2.AsyncClient(timeout=timeout, headers=headers, verify=certificates(), **options)

    # The import and the certificates would hold up the loop.
    async with await asyncio.to_thread(build) as client:
        yield client


@contextmanager
def reaching(server: str, advice: str = "", doubt: str = "") -> Iterator[None]:
    """Raise Unavailable, without the address, which may be a secret.

    `advice` is given if no request went out, and `doubt` if one may have.
    """
    import httpx2

    try:
        yield
    except (httpx2.ConnectError, httpx2.InvalidURL, httpx2.UnsupportedProtocol, UnicodeError, ExceptionGroup):
        # The last is what a port above 65535 raises.
        raise Unavailable(f"{server} cannot be reached. {advice}".strip()) from None
    except (httpx2.HTTPError, TimeoutError) as error:
        raise Unavailable(f"{server} did not answer ({type(error).__name__}). {doubt}".strip()) from None


@cache
def certificates() -> ssl.SSLContext:
    """Shared among clients, as they are slow to read."""
    import httpx2

    return httpx2.create_ssl_context()
