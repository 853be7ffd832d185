import sys
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.common import open_app, progress
from bot.cli.table import cli
from services.core import DaywardError


@cli.command("import")
def import_file(
    path: Annotated[Path, typer.Argument(metavar="PATH")],
    answer: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=CHOICE", help="What the file cannot tell, such as distance=km."),
    ] = None,
) -> None:
    """Import the export of a watch, a diary or a chat, or a table of days or workouts."""
    answers = {key.strip(): choice.strip() for key, _, choice in (it.rpartition("=") for it in answer or ())}
    if "" in answers:
        raise DaywardError("Write an answer as KEY=CHOICE, such as --answer distance=km.")
    typer.echo(open_app().importer.import_path(path, progress, answers, _agree))


def _agree(announcement: str) -> bool:
    """A script cannot be asked, and has ordered the import itself."""
    if sys.stdin.isatty():
        return typer.confirm(announcement, err=True)
    progress(f"{announcement} yes")
    return True


@cli.command("imports")
def list_imports(
    undo: Annotated[int | None, typer.Option(metavar="NUMBER", help="Take this import back.")] = None,
) -> None:
    """List the imports, the newest first, or undo one."""
    app = open_app()
    if undo is not None:
        return typer.echo(app.importer.undo(undo))
    for done in (history := app.importer.history()):
        when = f"  {app.clock.local(done.at):%Y-%m-%d %H:%M}" if done.at else ""
        typer.echo(f"{done.number}{when}  {done.name}\n    {done.report.splitlines()[0]}")
    return typer.echo(
        "To take one back: dayward imports --undo NUMBER" if history else "Nothing is imported."
    )
