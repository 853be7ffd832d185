"""Looking after an installation: its jobs and backups."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import in_loop, open_app, progress
from bot.cli.table import cli
from config import Settings, load_settings
from services.core import Database, DaywardError, counted
from services.core.database import DATABASE, fault_of
from services.core.locks import Busy, file_lock

if TYPE_CHECKING:
    from bot.app import App

RESTART_SECONDS = 120


@cli.command("jobs")
def jobs(name: Annotated[str | None, typer.Argument(metavar="[NAME]")] = None) -> None:
    """List the jobs, or run one to its end."""
    app = open_app()
    if name:
        raise typer.Exit(0 if run_and_print(app, name) else 1)
    for status in app.scheduler.statuses():
        typer.echo(f"{status.job.name}: {status.job.description}")
        for label, fact in status.facts(app.clock).items():
            typer.echo(f"  {label}: {fact}")


@in_loop
async def run_and_print(app: "App", name: str) -> bool:
    from bot.terminal import Terminal

    status = await app.scheduler.run_to_end(name)
    Terminal(app).print_outbox()
    await app.scheduler.run_wanted()
    return not status.last_failed


@cli.command("backup")
def backup(file: Annotated[Path, typer.Argument(metavar="FILE")]) -> None:
    """Save all state, settings and keys included, and the vault if Dayward made it."""
    from services.operations.backup import VAULT, back_up

    settings = load_settings()
    if not (file.parent.is_dir() or file.resolve().is_relative_to(settings.dayward_home.resolve())):
        raise DaywardError(f"There is no folder {file.parent}. Connect its disk, or make the folder.")
    Database(settings.dayward_home / DATABASE)
    count = back_up(settings, file)
    vault = "your notes" if settings.vault_path == settings.dayward_home / VAULT else "not your vault"
    typer.echo(f"Saved {counted(count, 'file')} to {file}. It holds your keys, and {vault}.")


@cli.command("restore")
def restore(file: Annotated[Path | None, typer.Argument(metavar="[FILE]")] = None) -> None:
    """Go back to a backup; without FILE, repair a damaged database. A running bot restarts."""
    from services.operations.backup import NOTES_ASIDE, SETTINGS_ASIDE, put_in_place, stage

    settings = load_settings()
    settings.dayward_home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with file_lock(settings.lock_path("restore"), if_busy="Another restore is under way."):
        source, only = (file, None) if file else _repair(settings)
        stage(settings, source, only)
        try:
            with file_lock(settings.lock_path("bot"), if_busy="running"):
                put_in_place(settings)
        except Busy:
            _have_the_bot_do_it(settings)
    done = f"Restored {file}" if file else f"Repaired {only} with {source or 'what could be read of it'}"
    typer.echo(f"{done}. What it replaced is kept in {settings.dayward_home / 'backups'}.")
    if file and (aside := settings.dayward_home / SETTINGS_ASIDE).exists():
        typer.echo(f"Your present settings stay in use. The backup's are in {aside}.")
    if file and (aside := settings.dayward_home / NOTES_ASIDE).exists():
        typer.echo(f"Your present notes stay. Where the backup's differ, they are in {aside}.")


def _repair(settings: Settings) -> tuple[Path | None, str]:
    from services.operations.backup import latest_sound

    home = settings.dayward_home
    if not (damaged := next(filter(fault_of, [home / DATABASE, *home.glob("*.db")]), None)):
        raise DaywardError("Nothing is damaged. To go back to a backup, name it: dayward restore FILE")
    source = latest_sound(settings, damaged.name)
    if not source and damaged.name != DATABASE:
        raise DaywardError(f"No backup holds a sound {damaged.name}. Move {damaged} away, and import again.")
    return source, damaged.name


def _have_the_bot_do_it(settings: Settings) -> None:
    from services.operations.backup import is_staged

    progress("Waiting for the bot to restart.")
    # With a damaged database, the bot looks for a staged restore by itself.
    if not fault_of(settings.dayward_home / DATABASE) and is_staged(settings):
        open_app(settings).restarter.request("I have restarted.")
    deadline = time.monotonic() + RESTART_SECONDS
    while is_staged(settings):
        if time.monotonic() > deadline:
            raise DaywardError("The bot has not restarted. It finishes the restore when it next starts.")
        time.sleep(0.1)
