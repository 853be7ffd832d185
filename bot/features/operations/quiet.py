from bot.command import Command
from services.core import DaywardError
from services.core.outbox import Outbox


def quiet(choice: str, *, outbox: Outbox) -> str:
    wanted = {"": not outbox.quiet, "on": True, "off": False}.get(choice.lower())
    if wanted is None:
        raise DaywardError("Send /quiet to switch, or /quiet on, or /quiet off.")
    outbox.set_quiet(wanted)
    if wanted:
        return "🔕 Quiet is on: no briefing or notices until you send /quiet again. I still answer you."
    return "🔔 Quiet is off."


QUIET = Command(name="quiet", description="Pause or resume messages that I start", run=quiet)
