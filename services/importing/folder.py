"""IMPORT_FOLDER: whatever is dropped there is imported once it is whole. Its files are never changed."""

import asyncio
import hashlib
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from services.core import Clock, Database, Trust, Unavailable, explain, literal
from services.core.errors import NotAnExport
from services.core.outbox import Message, Outbox, Urgency
from services.importing.importer import Import, Importer
from services.importing.messages import import_message
from services.vault import icloud

SUFFIXES = (".csv", ".tsv", ".json", ".xml", ".zip", ".db", ".md", ".txt")
SETTLE_SECONDS = 2.0
"""A file that changes within this time is still being written."""
PATIENCE_SECONDS = 120.0
"""A faulty file younger than this may be a download that has paused."""
ROUTINE_WITHIN = timedelta(days=3)
NOTICE_LIFETIME = timedelta(days=30)


class ImportFolder:
    def __init__(
        self, path: Path | None, importer: Importer, db: Database, clock: Clock, outbox: Outbox
    ) -> None:
        self.path, self._importer, self._db, self._clock, self._outbox = path, importer, db, clock, outbox
        self._one_at_a_time = asyncio.Lock()

    @property
    def is_live(self) -> bool:
        """Whether exports have been arriving in the last days, as from a phone."""
        return bool(self.path) and self._clock.now().timestamp() < self._db.get_state(
            "import_folder_live_until", 0
        )

    async def look(self) -> list[Import]:
        """Import what is new or has changed."""
        if not self.path:
            return []
        async with self._one_at_a_time:
            if not (new := await asyncio.to_thread(self._new)):
                return []
            await asyncio.sleep(SETTLE_SECONDS)
            return await asyncio.to_thread(self._import_settled, new)

    def check(self) -> str:
        return f"{self.path} can be read; files to import: {len(self._new())}"

    def _new(self) -> dict[Path, str]:
        """Each with its size and time of change."""
        assert self.path
        try:
            next(self.path.iterdir(), None)
        except OSError as error:
            raise Unavailable(
                f"IMPORT_FOLDER {self.path} cannot be read: {error.strerror}."
                " Create it, or correct the setting."
            ) from None
        seen = {row["path"]: row["stamp"] for row in self._db.all("SELECT * FROM import_folder_files")}
        new = {}
        for folder, folders, names in self.path.walk():
            folders[:] = [name for name in folders if not name.startswith(".")]
            for name in names:
                is_stub = name.startswith(".") and name.endswith(".icloud")
                path = folder / (name[1:].removesuffix(".icloud") if is_stub else name)
                if path.name.startswith((".", "~$")) or path.suffix.lower() not in SUFFIXES:
                    continue
                stamp = _stamp(path)
                if icloud.is_evicted(path):
                    # One that has been imported may stay in the cloud.
                    if seen.get(ascii(path)) not in ({stamp} if stamp else seen.values()):
                        icloud.fetch(path)
                elif stamp and stamp != seen.get(ascii(path)):
                    new[path] = stamp
        return new

    def _import_settled(self, new: dict[Path, str]) -> list[Import]:
        assert self.path
        # What arrives together in a subfolder is one export.
        groups: defaultdict[Path, dict[Path, str]] = defaultdict(dict)
        for path, stamp in sorted(new.items()):
            groups[self.path / path.relative_to(self.path).parts[0]][path] = stamp
        return [
            done
            for top, files in groups.items()
            if all(_stamp(path) == stamp for path, stamp in files.items())
            for done in self._import(top, files)
        ]

    def _import(self, top: Path, files: dict[Path, str]) -> list[Import]:
        known = {digest for (digest,) in self._db.all("SELECT digest FROM import_folder_files")}
        digests = {path: _digest(path) for path in files}
        fresh = [path for path, digest in digests.items() if digest not in known]
        done, notice = [], None
        try:
            if fresh:
                done = [self._importer.receive(*((top, fresh) if len(fresh) > 1 else (fresh[0], None)))]
                notice = import_message(done[0]) if self._is_news(done[0]) else None
        except Exception as error:  # or one odd file would be tried for ever, and stop the briefing
            if len(fresh) > 1 and not isinstance(error, NotAnExport):
                return [each for path, stamp in files.items() for each in self._import(path, {path: stamp})]
            with suppress(OSError):
                if time.time() - max(path.stat().st_ctime for path in fresh) < PATIENCE_SECONDS:
                    return []
            notice = Message(
                f"⚠️ Not imported from the folder. {literal(explain(error))}", trust=Trust.FOREIGN
            )
        now = self._clock.now()
        with self._db.transaction():
            self._db.execute_many(
                "REPLACE INTO import_folder_files VALUES (?, ?, ?)",
                ((ascii(path), stamp, digests[path]) for path, stamp in files.items()),
            )
            if done and done[0].number and not notice:
                self._db.set_state("import_folder_live_until", (now + ROUTINE_WITHIN).timestamp())
            if notice:
                self._outbox.put(replace(notice, urgency=Urgency.NOTICE, expires_at=now + NOTICE_LIFETIME))
        return done

    def _is_news(self, done: Import) -> bool:
        """A phone's daily export is reported the first time only."""
        since = self._clock.now() - ROUTINE_WITHIN
        alike = (
            it for it in self._importer.history() if it.titles == done.titles and it.number != done.number
        )
        return bool(done.questions or (done.number and not any(it.at and it.at > since for it in alike)))


def _stamp(path: Path) -> str | None:
    """None for a file that is gone, or still empty."""
    with suppress(OSError):
        if (status := path.stat()).st_size and path.is_file():
            return f"{status.st_size} {status.st_mtime_ns}"
    return None


def _digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ascii(path)  # The importer says why it cannot be read.
