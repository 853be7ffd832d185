"""Moving a git checkout forward to code that has shown that it starts."""

import logging
import os
import signal
import subprocess
import tempfile
from pathlib import Path

from config import Settings
from services.core import Database, DaywardError, Unavailable
from services.core.locks import file_lock
from services.operations.env_file import EnvFile
from services.operations.logs import masked
from services.vault.repository import Repository, open_repository

log = logging.getLogger(__name__)

CHECKOUT = Path(__file__).parents[2]
CHECK_SECONDS = 20 * 60
UPDATING = "An update is under way. Try again in a few minutes."


class RolledBack(DaywardError):
    """The new commit failed its check."""


class Updater:
    def __init__(self, checkout: Path, settings: Settings, db: Database, env_file: EnvFile) -> None:
        self._checkout, self._settings, self._db, self._env_file = checkout, settings, db, env_file

    def update(self) -> str | None:
        """The new commit, or None if there is none to try. The caller restarts the bot."""
        with (
            file_lock(self._settings.lock_path("update"), if_busy=UPDATING),
            open_repository(self._checkout, self._settings.dayward_home / "update.running") as repository,
        ):
            repository.clear_own_locks()
            earlier, newest = repository.head(), self._fetch(repository)
            shared = repository.common_ancestor(earlier, newest)
            if newest in (shared, self._db.get_state("failed_update")):
                return None
            if shared != earlier:
                raise DaywardError(
                    f"{self._checkout} has commits of its own, so it cannot be fast-forwarded."
                )
            # A fault that is there already must not be blamed on the new commit.
            if fault := self._env_file.fault():
                raise DaywardError(f"The saved settings do not load. {fault}")
            repository.change("merge", "--quiet", "--ff-only", "--no-overwrite-ignore", newest)
            if fault := self._install_and_check():
                self._db.set_state("failed_update", newest)
                repository.change("reset", "--quiet", "--keep", earlier)
                report = f"Update {newest[:7]} failed its check, so I went back to {earlier[:7]}"
                report += f" and will wait for a newer commit. The check said: {fault}"
                if still := self._install_and_check():
                    report += f" The earlier code now fails too, so run ./run-bot.sh doctor there: {still}"
                raise RolledBack(report)
            return newest[:7]

    def _fetch(self, repository: Repository) -> str:
        if repository.ask("status", "--porcelain"):
            raise DaywardError(f"{self._checkout} has uncommitted changes. Commit or remove them.")
        try:
            repository.ask("rev-parse", "@{upstream}")
        except Unavailable:
            raise DaywardError(f"{self._checkout} is not on a branch that follows a remote one.") from None
        repository.transfer("fetch", "--quiet")
        return repository.ask("rev-parse", "@{upstream}")

    def _install_and_check(self) -> str | None:
        """The fault, if any. The code is given a copy of the database, and so migrates only that."""
        try:
            with tempfile.TemporaryDirectory(dir=self._settings.dayward_home) as home:
                self._db.execute("VACUUM INTO ?", str(Path(home, self._db.path.name)))
                status, output = self._run_check(home)
        except subprocess.TimeoutExpired:
            return f"No result within {CHECK_SECONDS // 60} minutes."
        except Exception as error:  # Whatever stops the check, unchecked code must not stay.
            return f"The check could not be run: {error}"
        if not status:
            return None
        output = masked(output, self._settings, self._env_file.secrets()).strip()
        log.error("The check of the checkout failed:\n%s", output[-4000:])
        return output.splitlines()[-1][:300] if output else f"Exit status {status}."

    def _run_check(self, home: str) -> tuple[int, str]:
        places = {
            "DAYWARD_HOME": home,
            "DAYWARD_ENV_FILE": str(self._env_file.path),
            "VAULT_PATH": str(Path(home, "vault")),
        }
        with subprocess.Popen(
            [self._checkout / "run-bot.sh", "self-check"],
            env=os.environ | places,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            process_group=0,
        ) as child:
            try:
                output, _ = child.communicate(timeout=CHECK_SECONDS)
            except subprocess.TimeoutExpired:
                os.killpg(child.pid, signal.SIGKILL)
                raise
        return child.returncode, output
