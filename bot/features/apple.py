"""The Mac's own apps."""

from functools import partial

from assistant.tools.apple.apps import MacAppTools
from assistant.tools.apple.messages import messages_skill
from assistant.tools.apple.reminders import MacReminderTools
from bot.checks import Check
from bot.core import Core
from bot.feature import Feature
from services.apple.mac import COUNTED_BY_CHECK, Mac
from services.apple.osascript import Osascript, find_osascript


class AppleFeature(Feature):
    def __init__(self, core: Core) -> None:
        path = find_osascript()
        self.osascript = Osascript(path) if path else None
        self.mac = Mac(self.osascript or Osascript("osascript"), core.db)
        checks = [Check(app, partial(self.mac.check, app)) for app in COUNTED_BY_CHECK]
        checks.append(Check("Notifications", self.mac.check_notifications))
        super().__init__(
            skills=[
                MacAppTools(self.mac, core.clock, core.settings).skill(),
                messages_skill(self.mac),
                MacReminderTools(self.mac, core.clock).skill(),
            ],
            checks=checks if self.osascript else [],
        )


setup = AppleFeature
