"""The Mac's own apps."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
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


@dataclass(frozen=True, kw_only=True)
class AppleFeature(Feature):
    osascript: Osascript | None
    mac: Mac
    probes: Probes


def setup(core: Core, calendars: Calendars) -> AppleFeature:
    path = find_osascript()
    osascript = Osascript(path) if path else None
    mac = Mac(osascript or Osascript("osascript"), core.db)
    # Everything that macOS can deny to one process and allow to another.
    permissions: dict[str, Callable[[], Awaitable[str]]] = {
        "Vault access": in_thread(core.vault.check),
        **{app: partial(mac.check, app) for app in COUNTED_BY_CHECK},
        **({"Calendars": calendars.check} if core.settings.apple_calendar else {}),
        "Notifications": mac.check_notifications,
    }
    probes = Probes(permissions if osascript else {}, core.db, core.settings.lock_path("bot"))
    return AppleFeature(
        osascript=osascript,
        mac=mac,
        probes=probes,
        skills=[
            MacAppTools(mac, core.clock, core.settings).skill(),
            messages_skill(mac),
            MacReminderTools(mac, core.clock).skill(),
        ],
        jobs=[doctor_daemon(probes)],
        checks=[Check(name, partial(probes.check, name)) for name in probes.checks],
    )
