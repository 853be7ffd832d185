"""The `dayward` command. The wheel installs this file as `dayward/__init__.py`."""

import sys
from pathlib import Path


def main() -> None:
    # A wheel keeps `bot`, `services` and the rest under app/, where they clash with no other package.
    app = Path(__file__).parent / "app"
    if (app / "bot").is_dir():
        sys.path.insert(0, str(app))
    from bot.cli import run_command_line

    run_command_line()
