"""The embedding model as the bot sees it: a child process that loads when needed and ends when idle."""

import asyncio
import logging
import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta

from config import Settings
from services.core import Clock, DaywardError, Unavailable, explain
from services.core.child import Progress, Worker
from services.core.outages import Outages
from services.core.prepared_models import LocalModel
from services.core.tasks import spawn
from services.search import child, conversion
from services.search.ranking import SemanticScore
from services.search.scope import Scope
from services.search.store import Store

log = logging.getLogger(__name__)

RETRY_AFTER = timedelta(minutes=10)
# While Chroma is imported, the child answers nothing. So a search that wakes the model goes first, and
# as it has to read every vector for lack of Chroma's graph, it is given longer.
_HEAD_START_SECONDS, _SCAN_SECONDS = 1, 0.6
_OUTAGE = "search:model"


def uses_model(settings: Settings) -> bool:
    return settings.embedding_model.lower() != "off"


class Model:
    def __init__(self, settings: Settings, clock: Clock, outages: Outages) -> None:
        self._clock, self._outages = clock, outages
        self.files = LocalModel(settings.dayward_cache, _source(settings), conversion.prepare)
        self._worker, self._one_at_a_time = Worker(), asyncio.Lock()
        self._idle_seconds = settings.idle_seconds
        self._serving: Store | None = None
        self._was_done = False
        self._delayed_until = 0.0
        self.has_served = False
        """Whether it has been loaded before, so that it is quick to load again."""
        self._loading: asyncio.Task[None] | None = None
        self._failures = 0
        self._resting_until: datetime | None = None

    @property
    def loaded(self) -> bool:
        return self._serving is not None and self._worker.is_started

    @property
    def is_settled(self) -> bool:
        """It is alive and has caught up since it loaded. Unlike `is_done`, this does not count as use."""
        return self._was_done and not self._worker.has_died

    @property
    def resting(self) -> bool:
        """It has failed, and is not due to be tried again."""
        return self._resting_until is not None and self._clock.now() < self._resting_until

    def serves(self, store: Store) -> bool:
        return self.loaded and self._serving is store

    def wake(self, store: Store) -> None:
        """Have it load in the background, unless it is resting."""

        async def load() -> None:
            with suppress(DaywardError):  # It has been reported as an outage.
                await self.load(store, delay=_HEAD_START_SECONDS)

        if not (self.serves(store) or self.resting or (self._loading and not self._loading.done())):
            self._loading = spawn(load())

    async def awake(self, timeout: float) -> bool:
        """Whether it is loaded, after a wait if it is on its way and needs no download."""
        if self._loading and self.files.prepared:
            await asyncio.wait([self._loading], timeout=timeout)
        return self.loaded

    async def warm_up(self) -> None:
        """Do the part of loading that needs neither the store nor a download."""
        async with self._one_at_a_time:
            if self.files.prepared:
                with suppress(Unavailable):  # Loading will tell why.
                    await self._call(child.warm_up, self.files.folder)

    async def load(
        self, store: Store, progress: Progress = log.info, hurry: bool = False, delay: float = 0
    ) -> None:
        """With `hurry` it takes every core, and is slower to answer queries while it embeds.

        For `delay` seconds it only answers queries.
        """
        cores = os.process_cpu_count() or 1
        threads, batch = (cores, 256) if hurry else (max(1, cores // 2), 8)
        async with self._one_at_a_time:
            if self.serves(store):
                return
            if self._serving:
                self.close()
            try:
                await self.files.prepare(progress)
            except Exception as error:
                raise self._failed(error, rest=True) from None
            # A damaged graph can crash Chroma outright, so after any failure it is made again.
            distrust = self._failures > 0
            await self._call(child.start, self.files.folder, store.folder, threads, batch, distrust, delay)
            self._delayed_until = time.monotonic() + delay
            self._serving, self.has_served = store, True

    async def is_done(self) -> bool:
        """Whether every passage is embedded."""
        async with self._one_at_a_time:
            done = self._was_done = self.loaded and await self._call(child.is_done)
        if done:
            self._failures = 0
            self._outages.clear(_OUTAGE)
        return done

    async def meaning(self, query: str, count: int, scope: Scope, timeout: float) -> SemanticScore | None:
        """None if there is no answer within that many seconds."""
        if time.monotonic() < self._delayed_until:
            timeout = max(timeout, _SCAN_SECONDS)
        return await self._ask(timeout, child.nearest, query, count, *scope.condition())

    async def closest(self, query: str, texts: dict[str, str], timeout: float = 2) -> list[tuple[str, float]]:
        """Keys of these few texts with their cosines, the closest first. Empty unless the model is loaded."""
        if not self.loaded:
            return []
        return await self._ask(timeout, child.closest, query, texts) or []

    async def _ask[*A, R](self, timeout: float, function: Callable[[*A], R], *arguments: *A) -> R | None:
        async def ask() -> R | None:
            try:
                if self.loaded:
                    return await self._call(function, *arguments)
            except DaywardError:
                pass
            finally:
                self._one_at_a_time.release()
            return None

        with suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                await self._one_at_a_time.acquire()
                return await asyncio.shield(spawn(ask()))  # Cancelling the call would end the child.
        return None

    def close(self) -> None:
        self._serving, self._was_done = None, False
        self._worker.stop()

    async def _call[*A, R](self, function: Callable[[*A], R], *arguments: *A) -> R:
        try:
            async with self._worker.reserved(self._idle_seconds):
                return await self._worker.call(function, *arguments)
        except asyncio.CancelledError:
            self.close()
            raise
        except Exception as error:
            self.close()
            self._failures += 1
            raise self._failed(error, rest=self._failures > 1) from None

    def _failed(self, error: Exception, rest: bool) -> Unavailable:
        cause = f"Search goes by words alone for now. {explain(error)}"
        if rest:
            self._resting_until = self._clock.now() + RETRY_AFTER
            self._outages.report(_OUTAGE, cause, timedelta(0))
        return Unavailable(cause)


def _source(settings: Settings) -> str:
    """The absolute folder or the hub repository that EMBEDDING_MODEL names."""
    name = settings.embedding_model
    folder = settings.dayward_env_file.parent / os.path.expanduser(name)  # noqa: PTH111 - never raises
    if os.path.isdir(folder):  # noqa: PTH112 - never raises
        return str(folder.resolve())
    return f"sentence-transformers/{name}" if re.fullmatch(r"[\w.-]+", name) else name.lstrip("/")
