import sys
from typing import Annotated

import typer

from bot.cli.common import AsJson, open_app, print_json, progress
from bot.cli.table import cli

MAX_ROWS = 200_000
PIPED_COLUMNS = 100_000
"""So that a script gets each row on one line."""


@cli.command("query")
def query(
    sql: Annotated[str, typer.Argument(help="One SELECT, in DuckDB's dialect.")], as_json: AsJson = False
) -> None:
    """Query days, workouts, entries, events, intake and tasks. "DESCRIBE days" lists a table's columns."""
    import asyncio

    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    from bot.terminal import CONTROLS
    from services.query.wording import as_json_rows, cell, footer

    result = asyncio.run(open_app().life_context.query(sql, MAX_ROWS))
    if as_json:
        for row in as_json_rows(result):
            print_json(row)
    else:
        table = Table(*(Column(Text(name), overflow="fold") for name in result.columns), box=None)
        for values in result.rows:
            table.add_row(*(Text(CONTROLS.sub("\ufffd", cell(value))) for value in values))
        Console(width=None if sys.stdout.isatty() else PIPED_COLUMNS).print(table)
    if line := footer(result, len(result.rows)):
        progress(line)
