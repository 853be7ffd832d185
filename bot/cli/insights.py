import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import AsJson, open_app, print_json, progress
from bot.cli.table import cli
from services.core import DaywardError

if TYPE_CHECKING:
    from services.health.history import Days

JSON_FIELDS = {"factor", "metric", "lag", "effect", "low", "high", "n", "q"}


@cli.command("insights")
def insights(
    files: Annotated[list[str] | None, typer.Argument(metavar="[CSV...]")] = None, as_json: AsJson = False
) -> None:
    """Show the findings in your history, or in each daily table without importing it."""
    from services.health.daily_table import read_daily_table

    if not files:
        import asyncio

        from bot.features.calendar import CalendarFeature
        from bot.features.insights import InsightsFeature

        app = open_app()
        calendars = app.feature(CalendarFeature).calendars
        past = asyncio.run(calendars.agenda(calendars.past, patient=True)) if calendars.backends else None
        if past and past.trouble:
            progress(f"dayward: {past.trouble}")
        _show(None, *app.feature(InsightsFeature).insights.tables(), as_json)
    all_worked = True
    for file in files or ():
        try:
            table = read_daily_table(Path(file))
        except DaywardError as error:
            progress(f"dayward: {error}")
            all_worked = False
        else:
            _show(file, table.days, table.factors, as_json)
    raise typer.Exit(0 if all_worked else 1)


def _show(file: str | None, metrics: "Days", factors: "Days", as_json: bool) -> None:
    from services.insights.work import analyse

    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # On small matrices, more only get in the way.
    report = analyse(metrics, factors)
    if as_json:
        print_json(
            {"file": file, "findings": [one.model_dump(include=JSON_FIELDS) for one in report.findings]}
        )
        return
    from bot.telegram.markdown import lay_out
    from services.insights.wording import report_text

    typer.echo(f"{f'{file}\n' if file else ''}{lay_out(report_text(report)).text}\n")
