"""One service's REST API, with its failures put in the owner's terms."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import timedelta
from typing import Any, ClassVar, Self

from config import Settings
from services.core import Clock, DaywardError, ForeignTextError, Unavailable
from services.core.backoff import backoff
from services.core.http import Response, http_client, reaching
from services.work.items import WorkItem

TIMEOUT_SECONDS = 30
ATTEMPTS = 4
MAX_PAUSE_SECONDS = 30
MAX_PAGES = 2000
HISTORY = timedelta(days=365)
"""How long closed items are kept."""


class RequestRefused(ForeignTextError):
    """The service understood, and said no."""

    def __init__(self, message: str, is_gone: bool) -> None:
        super().__init__(message)
        self.is_gone = is_gone


class RateLimited(Unavailable):
    def __init__(self, name: str, seconds: float) -> None:
        super().__init__(f"{name} limits how often it is asked, and wants a pause of {seconds:.0f} seconds.")
        self.pause = timedelta(seconds=seconds)


class Api(ABC):
    name: ClassVar[str]
    token_advice: ClassVar[str]
    rechecks: ClassVar[int] = 0
    """How many items a run fetches again after a day, for changes that no listing shows."""

    def __init__(self, settings: Settings, clock: Clock) -> None:
        self.settings, self.clock = settings, clock
        self.root = ""
        self._gateway = ""
        """Where requests go, if not to `root`."""
        self.followed: list[str] = []
        self.me: dict[str, Any] = {}
        self._options: dict[str, Any] = {}

    async def __aenter__(self) -> Self:
        async with AsyncExitStack() as stack:
            self._client = await stack.enter_async_context(http_client(TIMEOUT_SECONDS, **self._options))
            # Atlassian answers a search with a wrong token as if nothing matched, which would empty our copy.
            self.me = await self._sign_in()
            self._opened = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._opened.aclose()

    async def _sign_in(self) -> dict[str, Any]:
        return await self.who_am_i()

    @abstractmethod
    async def who_am_i(self) -> dict[str, Any]: ...

    @abstractmethod
    async def listing(self, changed_within: timedelta | None) -> dict[str, str]:
        """Keys with their stamps: all, or those changed lately together with all of the owner's duties."""

    @abstractmethod
    async def fetch(self, key: str) -> WorkItem | None:
        """None if it is no longer what was listed. Raises RequestRefused if it is deleted or hidden."""

    async def get(self, path: str, **query: Any) -> Any:
        return (await self.ask("GET", path, params=query))[0]

    async def ask(self, method: str, path: str, **options: Any) -> tuple[Any, Mapping[str, str]]:
        async with self.stream(method, path, **options) as response:
            await response.aread()
        try:
            return response.json(), response.headers
        except ValueError:
            raise Unavailable(f"{self.name} answered with a web page. {self._address_advice}") from None

    def pages(self) -> Iterator[int]:
        """Page numbers, up to a limit that also ends a cursor that goes round in circles."""
        yield from range(1, MAX_PAGES + 1)
        raise DaywardError(f"{self.name} lists more than {MAX_PAGES} pages. Follow less of it.")

    @asynccontextmanager
    async def stream(self, method: str, path: str, **options: Any) -> AsyncIterator[Response]:
        # Reading may be repeated. A write is repeated only if the service said that it did not take it.
        doubt = "" if method == "GET" else "It may have been done all the same, so look before trying again."
        with reaching(self.name, self._address_advice, doubt):
            for attempt in range(ATTEMPTS):
                async with self._client.stream(
                    method, (self._gateway or self.root) + path, **options
                ) as response:
                    if response.is_success:
                        yield response
                        return
                    await response.aread()
                status, asked = response.status_code, response.headers.get("retry-after", "")
                if status != 429 and not (status == 503 and asked and method == "GET"):
                    raise self._failure(response, doubt)
                seconds = int(asked) if asked.isdecimal() else backoff(attempt, 1, MAX_PAUSE_SECONDS)
                if seconds > MAX_PAUSE_SECONDS or attempt == ATTEMPTS - 1:
                    raise RateLimited(self.name, max(seconds, 60))
                await asyncio.sleep(seconds)

    @property
    def _address_advice(self) -> str:
        return f"Check {self.name.upper()}_URL, and your VPN if it needs one."

    def wrong_token(self) -> DaywardError:
        return DaywardError(f"{self.name} does not accept your token. {self.token_advice}")

    def _failure(self, response: Response, doubt: str) -> DaywardError:
        status = response.status_code
        if status == 401:
            return self.wrong_token()
        if response.is_server_error:
            return Unavailable(f"{self.name} answered with status {status}. {doubt}".strip())
        try:
            body = response.json()
            parts = [body.get(name) for name in ("errorMessages", "errors", "message", "error_description")]
        except (ValueError, AttributeError):
            return RequestRefused(f"{self.name} answered with status {status}. {self._address_advice}", False)
        return RequestRefused(f"{self.name} refused ({status}): {_words(parts)[:300]}", status in (403, 404))


def _words(value: Any) -> str:
    if isinstance(value, dict | list):
        return " ".join(filter(None, map(_words, value.values() if isinstance(value, dict) else value)))
    return value if isinstance(value, str) else ""


def describe(title: str, facts: dict[str, Any], *parts: str | None) -> str:
    """An item's text: its title, a line of facts, and its body and comments."""
    line = "; ".join(f"{name}: {value}" for name, value in facts.items() if value)
    return "\n\n".join(filter(None, (f"# {title}", line, *parts)))
