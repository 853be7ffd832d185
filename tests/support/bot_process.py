"""The installed `dayward` command as a real process, with an environment that holds only what a test sets."""

import os
import subprocess
import sys
from pathlib import Path

import platformdirs

from tests.support.search_path import SYSTEM_PATH

DAYWARD = str(Path(sys.executable).with_name("dayward"))
# What a model download needs. No provider's key or address is among them.
PASSED_ON = ("HF_", "SSL_CERT_", "REQUESTS_CA_BUNDLE")


class Installation:
    """A data folder and a vault, with settings that point at the given stand-ins."""

    def __init__(self, folder, telegram=None, model=None, **settings):
        self.folder, self.home, self.vault = folder, folder / "home", folder / "vault"
        self.vault.mkdir(parents=True, exist_ok=True)
        self.output = folder / "output.txt"
        self.process = None
        self.settings = {
            "DAYWARD_HOME": str(self.home),
            "DAYWARD_CACHE": str(platformdirs.user_cache_path("dayward")),
            "VAULT_PATH": str(self.vault),
            "TIMEZONE": "Europe/Warsaw",
            "QUIET_HOURS": "off",
            "EMBEDDING_MODEL": "off",
            "WHISPER_MODEL": "openai/whisper-tiny",
        }
        if telegram:
            self.settings |= {
                "TELEGRAM_BOT_TOKEN": telegram.token,
                "TELEGRAM_API_URL": telegram.url,
                "MY_TELEGRAM_USER_ID": str(telegram.owner_id),
            }
        if model:
            self.settings |= model.settings
        self.settings |= settings

    @property
    def environment(self):
        downloads = {name: value for name, value in os.environ.items() if name.startswith(PASSED_ON)}
        basics = {"PATH": SYSTEM_PATH, "HOME": str(self.folder), "LANG": "C.UTF-8"}
        return downloads | basics | {name: value for name, value in self.settings.items() if value}

    def run(self, *arguments, typed="", check=True, command=DAYWARD):
        done = subprocess.run(
            [command, *map(str, arguments)],
            input=typed,
            env=self.environment,
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=500,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    def start(self, command="run", **options):
        with self.output.open("a") as output:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output} | options
            self.process = subprocess.Popen(
                [DAYWARD, command], env=self.environment, cwd=self.folder, **streams
            )
        return self

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def notes(self):
        """The text of all daily notes, oldest first."""
        return "".join(path.read_text() for path in sorted(self.vault.glob("????-??-??.md")))

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.kill()
