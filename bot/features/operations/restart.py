from dataclasses import dataclass

from bot.command import Command, Invocation, Tap
from config import Settings
from services.core import DaywardError
from services.core.locks import Busy, file_lock
from services.operations.env_file import EnvFile
from services.operations.restart import Restarter
from services.operations.update import UPDATING


def _is_running(settings: Settings) -> bool:
    try:
        with file_lock(settings.lock_path("bot"), if_busy="running"):
            return False
    except Busy:
        return True


@dataclass
class RestartCommands:
    settings: Settings
    env_file: EnvFile
    restarter: Restarter

    def restart(self, _: Invocation) -> str:
        """Not async, so that the request is stored in the transaction that finishes its update."""
        if fault := self.env_file.fault():
            advice = "/set_env and /unset_env can mend a setting."
            raise DaywardError(f"I am not restarting, as I would not come back. {fault} {advice}")
        if not _is_running(self.settings):
            raise DaywardError("The bot is not running. ./run-bot.sh starts it.")
        with file_lock(self.settings.lock_path("update"), if_busy=UPDATING):
            self.restarter.request("✅ I am back.")
        return "Restarting. I will say when I am back."

    def commands(self) -> list[Command | Tap]:
        return [Command("restart", "Restart with the saved settings", self.restart)]
