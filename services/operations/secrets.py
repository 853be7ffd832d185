"""Secrets on their way to or from the owner. They are kept in memory alone, so a restart forgets them."""

import asyncio
import uuid
from datetime import datetime, timedelta

from services.core import Clock, DaywardError
from services.core.outbox import File
from services.operations.env_file import SettingChange

APPROVE_WITHIN = timedelta(minutes=10)


class Reveals(asyncio.Queue[File | tuple[str, str]]):
    """Files, or names with their values, that are sent past the outbox and deleted a minute later."""


class WaitingChanges:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._waiting: dict[str, tuple[SettingChange, datetime]] = {}

    def hold(self, change: SettingChange) -> str:
        """The ticket that its buttons carry."""
        ticket = uuid.uuid4().hex
        self._waiting[ticket] = change, self._clock.now() + APPROVE_WITHIN
        return ticket

    def take(self, ticket: str) -> SettingChange:
        held = self._waiting.pop(ticket, None)
        if not held or held[1] < self._clock.now():
            raise DaywardError("That change is no longer waiting. If you still want it, send it again.")
        return held[0]
