from bot.command import Command
from config import Settings
from services.core import DaywardError
from services.core.locks import Busy, file_lock
from services.operations.env_file import EnvFile
from services.operations.restart import Restarter
from services.operations.update import UPDATING


def restart(_: str, *, settings: Settings, env_file: EnvFile, restarter: Restarter) -> str:
    """A plain function, so that the wish is stored in one transaction with the end of its update."""
    if fault := env_file.fault():
        advice = "/set_env and /unset_env can mend a setting."
        raise DaywardError(f"I am not restarting, as I would not come back. {fault} {advice}")
    if not _is_running(settings):
        raise DaywardError("The bot is not running. ./run-bot.sh starts it.")
    with file_lock(settings.lock_path("update"), if_busy=UPDATING):
        restarter.request("✅ I am back.")
    return "Restarting. I will say when I am back."


def _is_running(settings: Settings) -> bool:
    try:
        with file_lock(settings.lock_path("bot"), if_busy="running"):
            return False
    except Busy:
        return True


RESTART = Command(name="restart", description="Restart with the saved settings", run=restart)
