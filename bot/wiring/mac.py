"""The Mac's own apps."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from functools import cached_property, partial

from bot.checks import Check
from bot.wiring.core import Core
from services.apple.mac import COUNTED_BY_CHECK, Mac
from services.apple.osascript import Osascript, find_osascript
from services.apple.probes import Probes
from services.calendar.service import Calendars


async def _check_calendars(*, calendars: Calendars) -> str:
    return await calendars.check()


class MacWiring(Core):
    @cached_property
    def osascript(self) -> Osascript | None:
        path = find_osascript()
        return Osascript(path) if path else None

    @cached_property
    def mac(self) -> Mac:
        """Only tools that exist on a Mac ask for it."""
        return Mac(self.osascript or Osascript("osascript"), self.db)

    @cached_property
    def probes(self) -> Probes:
        checks = self.permission_checks() if self.osascript else {}
        return Probes(checks, self.db, self.settings.lock_path("bot"))

    def permission_checks(self) -> dict[str, Callable[[], Awaitable[str]]]:
        """Everything that macOS can deny to one process and allow to another."""
        calendars = {"Calendars": partial(self.provider.call, _check_calendars)}
        return {
            "Vault access": partial(asyncio.to_thread, self.vault.check),
            **{app: partial(self.mac.check, app) for app in COUNTED_BY_CHECK},
            **(calendars if self.settings.apple_calendar else {}),
            "Notifications": self.mac.check_notifications,
        }

    def checks(self) -> Iterator[Check]:
        yield from super().checks()
        for name in self.probes.checks:
            yield Check(name, partial(self.probes.check, name))
