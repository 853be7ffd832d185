from pathlib import Path
from typing import Annotated

import typer

from bot.cli.common import open_app, progress
from bot.cli.table import cli


@cli.command("import")
def import_file(path: Annotated[Path, typer.Argument(metavar="PATH")]) -> None:
    """Import a daily table, or an export of Garmin, garmin-grafana, Apple Health or mnemosyne-core."""
    typer.echo(open_app().importer.import_path(path, progress))
