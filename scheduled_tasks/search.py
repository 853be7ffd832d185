"""Keeps the index current: within seconds while the bot runs, and by content every night."""

import asyncio
import logging
import os
from collections.abc import Callable, Collection
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from services.core import Unavailable
from services.core.outbox import Message, Outbox, Urgency
from services.core.scheduler import Daemon, Done, Job, Occurrence
from services.search.index import Index
from services.search.model import uses_model
from services.vault.files import Vault
from services.vault.names import is_note, nfc

log = logging.getLogger(__name__)

# Network shares report no changes, and iCloud does not always report a file's return.
_SECONDS_BETWEEN_LOOKS = 300
_WORTH_TELLING = 2000


def _matters(relative: str) -> bool:
    if relative.startswith(".obsidian/"):
        return Path(relative).name in ("app.json", "daily-notes.json", "data.json")
    return relative == "." or relative.endswith(".icloud") or "/." not in f"/{relative}"


@dataclass
class SearchJobs:
    index: Index
    vault: Vault
    outbox: Outbox
    watchers: Callable[[], list[Callable[[Collection[str]], None]]]
    _folders: set[str] = field(default_factory=set)
    """Those of the vault, each with a slash. One can be named like a note."""

    def _list_folders(self) -> None:
        with suppress(Unavailable):
            self._folders = {prefix for prefix, _ in self.vault.folders()}

    def _are_notes(self, paths: dict[str, str]) -> bool:
        """One that is gone may be in a private folder by now, which concerns the chats that have read it."""
        may_be_gone = not self.vault.settings.private_folders
        return all(
            is_note(name)
            and f"{name}/" not in self._folders
            and (os.path.isfile(path) or (may_be_gone and not os.path.lexists(path)))  # noqa: PTH113 - never raises
            for path, name in paths.items()
        )

    def _changed(self, *notes: str) -> None:
        self.index.vault_changed(*notes)
        for watcher in self.watchers():
            watcher(notes)

    async def watch_vault(self) -> None:
        from watchfiles import awatch

        while True:
            try:
                root = await asyncio.to_thread(self.vault.reach)
            except Unavailable:
                self.index.vault_changed()  # Reading the vault reports that it is unreachable.
                await asyncio.sleep(5)
                continue
            changes = awatch(
                root,
                watch_filter=lambda _, path: _matters(os.path.relpath(path, root)),  # noqa: B023
                debounce=500,
                rust_timeout=500,
                yield_on_timeout=True,
                ignore_permission_denied=True,
            )
            try:
                with suppress(TimeoutError):
                    async with asyncio.timeout(_SECONDS_BETWEEN_LOOKS), aclosing(changes):
                        async for changed in changes:
                            paths = {path: nfc(os.path.relpath(path, root)) for _, path in changed}
                            names = set(paths.values())
                            if "." in names:  # The folder that is watched may no longer be the vault.
                                break
                            # The first round covers whatever happened before the watch began.
                            if not self.index.watched or (
                                paths and not await asyncio.to_thread(self._are_notes, paths)
                            ):
                                await asyncio.to_thread(self._list_folders)
                                self._changed()
                            elif names:
                                self._changed(*names)
                            self.index.watched = True
            except* RuntimeError as errors:  # The watcher's own, as for a file name that is not UTF-8.
                log.info("The watch on the vault starts again: %r", errors)
                await asyncio.sleep(1)
            finally:
                self.index.watched = False

    async def index_words(self) -> None:
        while True:
            await asyncio.sleep(0.5)
            await self.index.refresh()

    async def embed_passages(self) -> None:
        def tell(topic: str, text: str) -> None:
            self.outbox.put(Message(text, urgency=Urgency.NOTICE, topic=f"index:{topic}"), timedelta(days=1))

        left_waiting = 0
        while True:
            await asyncio.sleep(1)
            waiting = await self.index.unembedded()
            if not self.index.model or self.index.model.resting:
                continue
            if self.index.model.is_settled and not waiting:
                continue
            if not self.index.model.loaded and (
                waiting == left_waiting or not await self.index.wants_model()
            ):
                left_waiting = waiting
                continue
            left_waiting = 0
            with suppress(Unavailable):  # It has been reported as an outage.
                await self.index.load_model()
                if is_long := (waiting := await self.index.unembedded()) >= _WORTH_TELLING:
                    tell(
                        "begun",
                        f"🔎 Reading {waiting:,} passages for search by meaning. Words are found already.",
                    )
                await self.index.embed()
                if is_long:
                    tell("done", "🔎 Search by meaning is ready.")

    async def audit_index(self, occurrence: Occurrence) -> Done:
        return Done(f"{await self.index.audit()}.")

    def jobs(self) -> list[Job | Daemon]:
        return [
            Daemon("watch_vault", self.watch_vault),
            Daemon("index_words", self.index_words),
            Daemon("embed_passages", self.embed_passages, when=uses_model),
            Job(
                "search_index",
                "Search index",
                "Compares every note, fact and chat with the index, and mends what differs.",
                cron="10 3 * * *",
                run=self.audit_index,
            ),
        ]
