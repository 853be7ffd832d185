"""Logging to a file of bounded size, with secrets masked."""

import logging
import sys
from logging.handlers import RotatingFileHandler

from config import Settings

LOG_BYTES, OLD_LOGS = 2_000_000, 3
OUR_PACKAGES = ("assistant", "bot", "scheduled_tasks", "services")


class _Redacting(logging.Formatter):
    def __init__(self, settings: Settings) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")
        self._settings = settings

    def format(self, record: logging.LogRecord) -> str:
        return self._settings.redact(super().format(record))


def start_logging(settings: Settings, *, to_console: bool) -> None:
    folder = settings.dayward_home / "logs"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    file = RotatingFileHandler(folder / "dayward.log", "a", LOG_BYTES, OLD_LOGS, encoding="utf-8", delay=True)
    console = logging.StreamHandler(sys.stderr)
    # Under launchd the console is a file that nothing trims, so it gets only what is wrong.
    console.setLevel(logging.INFO if sys.stderr.isatty() else logging.WARNING)
    handlers: list[logging.Handler] = [file, console] if to_console else [file]
    for handler in handlers:
        handler.setFormatter(_Redacting(settings))
    # A line that cannot be written would go to the console instead, with its secrets unmasked.
    logging.raiseExceptions = False
    # Below WARNING, libraries log addresses that hold the bot's token.
    logging.basicConfig(level=logging.WARNING, handlers=handlers, force=True)
    for package in OUR_PACKAGES:
        logging.getLogger(package).setLevel(logging.INFO)
    # The runner reports each model failure once, in the owner's words.
    logging.getLogger("openai.agents").setLevel(logging.CRITICAL)
