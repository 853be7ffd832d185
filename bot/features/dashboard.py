from typing import TYPE_CHECKING

from bot.command import Command, Tap
from config import Settings
from services.core import DaywardError
from services.core.outbox import Button, Message

if TYPE_CHECKING:
    from bot.dashboard.keys import Keys


def send_link(_: str, *, settings: Settings, dashboard_keys: "Keys") -> Message:
    from bot.dashboard.port import is_served, listen

    port = settings.dashboard_port or 0
    if not is_served(settings):
        listen(port).close()
        raise DaywardError("The dashboard is not running yet. It starts with the bot.")
    advice = "It works once, within 10 minutes, in a browser on the machine that I run on."
    return Message(
        f"{dashboard_keys.new_link(port)}\n\n{advice}", ((Button("Sign out everywhere", "dashboard_out"),),)
    )


def sign_out(_: str, *, dashboard_keys: "Keys") -> str:
    dashboard_keys.revoke_all()
    return "Every browser is signed out of the dashboard."


DASHBOARD = Command(
    name="dashboard",
    description="Get a link to the dashboard",
    run=send_link,
    when=lambda settings: settings.dashboard_port,
)
SIGN_OUT = Tap(action="dashboard_out", run=sign_out, when=DASHBOARD.when)
