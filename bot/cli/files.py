"""Commands that read the owner's files."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.common import AsJson, in_loop, print_json, progress
from bot.cli.table import cli
from config import load_settings
from services.core import DaywardError, Unavailable


@cli.command("transcribe")
@in_loop
async def transcribe(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")], as_json: AsJson = False
) -> None:
    """Turn speech into text, on this machine."""
    from services.speech.transcriber import Transcriber

    transcriber, all_worked = Transcriber(load_settings()), True
    try:
        for file in files:
            try:
                heard = await transcriber.transcribe(file, progress)
            except Unavailable:
                raise
            except DaywardError as error:
                progress(f"dayward: {file}: {error}")
                all_worked = False
                continue
            if as_json:
                print_json({"file": str(file), "text": heard.text, "language": heard.language})
            else:
                typer.echo(f"{f'{file}: ' if len(files) > 1 else ''}{heard.text or 'I heard nothing.'}")
            if heard.uncertain:
                progress(f"{file} was hard to hear, so its words may be wrong.")
    finally:
        transcriber.close()
    raise typer.Exit(0 if all_worked else 1)
