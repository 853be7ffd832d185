"""Has the running bot perform doctor's checks: macOS grants a terminal and a LaunchAgent different rights."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path

from services.apple.osascript import PYTHON
from services.core import Database, DaywardError, explain
from services.core.locks import is_locked
from services.core.tasks import spawn

PICK_UP_SECONDS = 10
POLL_SECONDS = 0.1
TRIED_HERE = "tried from this terminal; run doctor again while the bot runs, as its permissions may differ"


class Probes:
    def __init__(
        self, checks: Mapping[str, Callable[[], Awaitable[str]]], db: Database, bot_lock: Path
    ) -> None:
        self.checks, self._db, self._bot_lock = checks, db, bot_lock

    async def check(self, name: str) -> str:
        """What the check finds inside the running bot or, if there is none, here."""
        if not is_locked(self._bot_lock):
            return f"{await self.checks[name]()} ({TRIED_HERE})"
        probe_id = self._db.value("INSERT INTO probes (name) VALUES (?) RETURNING id", name)
        try:
            return f"{await self._answer_to(probe_id)} (tried inside the running bot)"
        finally:
            self._db.execute("DELETE FROM probes WHERE id = ?", probe_id)

    def start_requested(self) -> None:
        """In the bot: start the checks that are asked for, side by side, as one may hang on a dialog."""
        for row in self._db.all("SELECT id, name FROM probes WHERE state = 'asked'"):
            self._db.execute("UPDATE probes SET state = 'taken' WHERE id = ?", row["id"])
            spawn(self._perform(row["id"], row["name"]))

    async def _perform(self, probe_id: int, name: str) -> None:
        try:
            if name not in self.checks:
                raise DaywardError("The running bot does not have this part. Restart it.")
            state, result = "ok", await self.checks[name]()
        except Exception as error:
            state, result = "failed", f"{explain(error)} (tried inside the running bot, {PYTHON})"
        self._db.execute("UPDATE probes SET state = ?, result = ? WHERE id = ?", state, result, probe_id)

    async def _answer_to(self, probe_id: int) -> str:
        waited = 0.0
        while row := self._db.one("SELECT * FROM probes WHERE id = ?", probe_id):
            if row["state"] == "ok":
                return str(row["result"])
            if row["state"] == "failed":
                raise DaywardError(row["result"])
            if row["state"] == "asked" and waited > PICK_UP_SECONDS:
                break
            await asyncio.sleep(POLL_SECONDS)
            waited += POLL_SECONDS
        raise DaywardError(
            "The running bot did not take up this check. Restart it, with osascript on its PATH."
        )
