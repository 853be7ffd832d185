"""The Mac's own apps."""

from functools import cached_property

from bot.wiring.core import Core
from services.apple.osascript import Osascript, find_osascript


class MacWiring(Core):
    @cached_property
    def osascript(self) -> Osascript | None:
        path = find_osascript()
        return Osascript(path) if path else None
