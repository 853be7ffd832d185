"""The Mac's own apps."""

from collections.abc import Awaitable, Callable
from functools import partial

from assistant.tools.apple.apps import MacAppTools
from assistant.tools.apple.messages import messages_skill
from assistant.tools.apple.reminders import MacReminderTools
from bot.checks import Check, in_thread
from bot.core import Core
from bot.feature import Feature
from scheduled_tasks.apple import doctor_daemon
from services.apple.mac import COUNTED_BY_CHECK, Mac
from services.apple.osascript import Osascript, find_osascript
from services.apple.probes import Probes
from services.calendar.service import Calendars


class AppleFeature(Feature):
    def __init__(self, core: Core, calendars: Calendars) -> None:
        path = find_osascript()
        self.osascript = Osascript(path) if path else None
        self.mac = Mac(self.osascript or Osascript("osascript"), core.db)
        # Everything that macOS can deny to one process and allow to another.
        permissions: dict[str, Callable[[], Awaitable[str]]] = {
            "Vault access": in_thread(core.vault.check),
            **{app: partial(self.mac.check, app) for app in COUNTED_BY_CHECK},
            **({"Calendars": calendars.check} if core.settings.apple_calendar else {}),
            "Notifications": self.mac.check_notifications,
        }
        self.probes = Probes(permissions if self.osascript else {}, core.db, core.settings.lock_path("bot"))
        super().__init__(
            skills=[
                MacAppTools(self.mac, core.clock, core.settings).skill(),
                messages_skill(self.mac),
                MacReminderTools(self.mac, core.clock).skill(),
            ],
            jobs=[doctor_daemon(self.probes)],
            checks=[Check(name, partial(self.probes.check, name)) for name in self.probes.checks],
        )


setup = AppleFeature
