"""The dashboard. Its web server is imported only if DASHBOARD_PORT is set."""

from dataclasses import dataclass
from functools import partial

from bot.checks import Check, in_thread
from bot.command import Command, Invocation, Tap
from bot.core import Core
from bot.dashboard.keys import Keys
from bot.dashboard.port import check
from bot.feature import Feature
from config import Settings
from services.core import DaywardError
from services.core.outbox import Button, Message


@dataclass
class DashboardCommands:
    settings: Settings
    dashboard_keys: Keys

    def send_link(self, _: Invocation) -> Message:
        from bot.dashboard.port import is_served, listen

        port = self.settings.dashboard_port or 0
        if not is_served(self.settings):
            listen(port).close()
            raise DaywardError("The dashboard is not running yet. It starts with the bot.")
        advice = "It works once, within 10 minutes, in a browser on the machine that I run on."
        return Message(
            f"{self.dashboard_keys.new_link(port)}\n\n{advice}",
            ((Button("Sign out everywhere", "dashboard_out"),),),
        )

    def sign_out(self, _: Invocation) -> str:
        self.dashboard_keys.revoke_all()
        return "Every browser is signed out of the dashboard."

    def commands(self) -> list[Command | Tap]:
        return [
            Command(
                "dashboard",
                "Get a link to the dashboard",
                self.send_link,
                when=lambda settings: settings.dashboard_port,
            ),
            Tap("dashboard_out", self.sign_out, when=lambda settings: settings.dashboard_port),
        ]


@dataclass(frozen=True, kw_only=True)
class DashboardFeature(Feature):
    dashboard_keys: Keys


def setup(core: Core) -> DashboardFeature:
    dashboard_keys, port = Keys(core.db, core.clock), core.settings.dashboard_port
    return DashboardFeature(
        dashboard_keys=dashboard_keys,
        commands=DashboardCommands(core.settings, dashboard_keys).commands(),
        checks=[Check("Dashboard", in_thread(partial(check, core.settings, port)))] if port else [],
    )
