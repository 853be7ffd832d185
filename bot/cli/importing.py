from pathlib import Path
from typing import Annotated

import typer

from bot.cli.common import open_app, progress
from bot.cli.table import cli


@cli.command("import")
def import_file(path: Annotated[Path, typer.Argument(metavar="PATH")]) -> None:
    """Import a daily table, chat transcripts, or a health, ChatGPT, Claude or mnemosyne-core export."""
    typer.echo(open_app().importer.import_path(path, progress))
