import sys
from typing import Annotated

import typer

from bot.cli.common import AsJson, open_app, print_json
from bot.cli.table import cli


@cli.command("context")
def context(
    first: Annotated[
        str | None, typer.Option("--from", metavar="DATE", help="By default a week back.")
    ] = None,
    last: Annotated[str | None, typer.Option("--to", metavar="DATE", help="By default today.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print your notes and health data for a range of days."""
    import asyncio

    from services.core.days import Look, read_period

    app = open_app()
    start, end = (read_period(text, app.clock.today(), Look.BACK) if text else None for text in (first, last))
    period = app.life_context.period(start.first if start else None, end.last if end else None)
    # Its output is often pasted into a model, so private folders stay out of it too.
    joined = asyncio.run(app.life_context.fetch(period, open_foreign=True))
    if as_json:
        print_json(joined.as_json())
    else:
        typer.echo(joined.as_markdown(sys.maxsize))
