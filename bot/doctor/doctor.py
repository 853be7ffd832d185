"""Runs the checks in this process, and remembers what they found for as long as that holds."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from bot.checks import Check
from bot.doctor.diagnosis import FailureKind, diagnose, http_status, raised_at
from bot.doctor.results import CheckResult, Examination
from config import Settings
from services.core import Clock
from services.operations.env_file import SavedSettings, restart_advice

LIVE_SECONDS = 90
"""For each check, so that the whole stays within two minutes even after waiting for a stuck bot."""


class Doctor:
    def __init__(self, gather: Callable[[], list[Check]], settings: Settings, clock: Clock) -> None:
        self._gather, self._settings, self._clock = gather, settings, clock
        self.saved_settings = SavedSettings(settings)
        self._latest: dict[str, tuple[object, CheckResult]] = {}
        self.under_way: list[str] = []
        """The titles of the checks that are running."""
        self.finished = 0

    def checks(self, *, live: bool = False) -> list[Check]:
        """As things are set up now. No two have the same title."""
        checks, seen = [], Counter[str]()
        for check in self._gather():
            if check.run or live:
                seen[check.title] += 1
                number = seen[check.title]
                checks.append(replace(check, label=f"{check.title} ({number})") if number > 1 else check)
        return checks

    def latest(self, check: Check) -> CheckResult | None:
        state, result = self._latest.get(check.title, (None, None))
        return result if state == check.state() else None

    async def run(self, check: Check, *, live: bool = False) -> CheckResult:
        attempt = check.live if live and check.live else check.run
        assert attempt
        result, began = (
            CheckResult(name=check.name, title=check.title, mark="ok", finding=""),
            time.monotonic(),
        )
        self.under_way.append(check.title)
        try:
            async with asyncio.timeout(LIVE_SECONDS if live else check.seconds):
                result.finding = await attempt()
        except Exception as error:
            result.kind, result.finding = await diagnose(error, check.address)
            mild = check.only_warns and result.kind is not FailureKind.TIMEOUT
            result.mark = "WARN" if mild or result.kind is FailureKind.NOT_DOWNLOADED else "FAIL"
            result.raised_at, result.http_status = raised_at(error), http_status(result.finding)
        finally:
            self.under_way.remove(check.title)
            self.finished += 1
        result.seconds, result.at = time.monotonic() - began, self._clock.now().timestamp()
        result.title, result.finding = map(self._settings.redact, (result.title, result.finding))
        self._latest[check.title] = check.state(), result
        return result

    def restart_advice(self) -> str:
        return restart_advice(self.saved_settings.changed())

    async def examine(self, examination: Examination) -> None:
        """Fills it in. Only a live one runs side by side, as macOS's dialogs are best met one at a time."""

        async def one(check: Check) -> None:
            examination.results.append(await self.run(check, live=examination.live))
            examination.waiting.pop(self._settings.redact(check.title), None)

        checks = self.checks(live=examination.live)
        examination.waiting = {self._settings.redact(check.title): check.name for check in checks}
        if examination.live:
            await asyncio.gather(*map(one, checks))
        else:
            for check in checks:
                await one(check)
