from bot.command import Command, Invocation, Tap
from services.core import DaywardError


def quiet(call: Invocation) -> str:
    wanted = {"": not call.channel.outbox.quiet, "on": True, "off": False}.get(call.text.lower())
    if wanted is None:
        raise DaywardError("Send /quiet to switch, or /quiet on, or /quiet off.")
    call.channel.outbox.set_quiet(wanted)
    if wanted:
        return "🔕 Quiet is on: no briefing or notices until you send /quiet again. I still answer you."
    return "🔔 Quiet is off."


QUIET_COMMANDS: list[Command | Tap] = [
    Command("quiet", "Pause or resume messages that I start", quiet, takes_text=True)
]
