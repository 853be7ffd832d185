from pathlib import Path
from typing import Annotated

import typer

from bot.cli.common import open_app
from bot.cli.table import cli


@cli.command("import")
def import_file(path: Annotated[Path, typer.Argument(metavar="PATH")]) -> None:
    """Import a daily table of health figures (CSV)."""
    from services.health.daily_table import import_daily_table

    typer.echo(import_daily_table(path, open_app().health))
