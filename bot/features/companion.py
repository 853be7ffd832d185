from bot.command import Command
from services.companion.timeout import Timeout
from services.core import DaywardError, literal


def show_or_clear(choice: str, *, timeout: Timeout) -> str:
    if choice.lower() not in ("", "clear"):
        raise DaywardError("Send /timeout to see it, or /timeout clear to end it.")
    if not (pause := timeout.current()):
        return "I am not in a timeout."
    if not choice:
        return f"{pause.banner}\n> {literal(pause.reason)}"
    timeout.clear()
    return "▶️ The timeout is over."


TIMEOUT = Command(name="timeout", description="See or clear my timeout", run=show_or_clear)
