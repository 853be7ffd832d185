import time
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.common import progress
from bot.cli.table import cli
from config import Settings, load_settings
from services.errors import DaywardError
from services.locks import Busy, file_lock

BackupFile = Annotated[Path, typer.Argument(metavar="FILE")]
RESTART_SECONDS = 120


@cli.command("backup")
def backup(file: BackupFile) -> None:
    """Save all state outside the vault, settings and keys included."""
    from services.database import DATABASE, Database
    from services.operations.backup import back_up

    settings = load_settings()
    Database(settings.dayward_home / DATABASE)
    count = back_up(settings, file)
    typer.echo(f"Saved {count} file{'s' * (count != 1)} to {file}. It holds your keys, and not your vault.")


@cli.command("restore")
def restore(file: BackupFile) -> None:
    """Go back to a backup. The present state is saved first, and a running bot restarts."""
    from services.operations.backup import SETTINGS_ASIDE, put_in_place, stage

    settings = load_settings()
    settings.dayward_home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with file_lock(settings.lock_path("restore"), if_busy="Another restore is under way."):
        stage(settings, file)
        try:
            with file_lock(settings.lock_path("bot"), if_busy="running"):
                put_in_place(settings)
        except Busy:
            _have_the_bot_do_it(settings)
    typer.echo(f"Restored {file}. What it replaced is kept in {settings.dayward_home / 'backups'}.")
    if (aside := settings.dayward_home / SETTINGS_ASIDE).exists():
        typer.echo(f"Your present settings stay in use. The backup's are in {aside}.")


def _have_the_bot_do_it(settings: Settings) -> None:
    from bot.cli.common import open_app
    from services.operations.backup import is_staged

    progress("Waiting for the bot to restart.")
    open_app(settings).restarter.request("I have restarted.")
    deadline = time.monotonic() + RESTART_SECONDS
    while is_staged(settings):
        if time.monotonic() > deadline:
            raise DaywardError("The bot has not restarted. It finishes the restore when it next starts.")
        time.sleep(0.1)
