"""Commands that print what the owner's data holds."""

import os
import sys
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import AsJson, in_loop, open_app, print_json, progress
from bot.cli.table import cli
from services.core import DaywardError, Period, Unavailable, long_date

if TYPE_CHECKING:
    from services.insights.tables import Tables

JSON_FIELDS = {"factor", "metric", "lag", "effect", "low", "high", "n", "q"}


@cli.command("agenda")
@in_loop
async def agenda(
    first: Annotated[str | None, typer.Option("--from", metavar="DATE", help="By default today.")] = None,
    last: Annotated[
        str | None, typer.Option("--to", metavar="DATE", help="By default a week in all.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print your calendars' events for a range of days."""
    from bot.features.calendar import CalendarFeature
    from services.calendar import wording
    from services.core.days import Look, read_period

    app = open_app()
    calendars = app.feature(CalendarFeature).calendars
    if not calendars.backends:
        raise DaywardError(
            "No calendar is set up. Set CALENDARS to ICS files or addresses, or set CALDAV_URL."
        )
    today = app.clock.today()
    start = read_period(first or "today", today, Look.AHEAD).first
    period = Period(start, read_period(last, today, Look.AHEAD).last if last else start + timedelta(days=6))
    found = await calendars.agenda(period, timedelta(0), patient=True)
    if as_json:
        for event in found.events:
            if not event.entry.reminder:
                print_json(event.as_json())
    else:
        for day, events in wording.by_day(found).items():
            typer.echo("\n".join([long_date(day), *(wording.line(event, day) for event in events)]))
        if found.available and not found.events:
            typer.echo(wording.nothing(found))
    for warning in found.dated + found.remarks:
        progress(warning)
    if found.missing:
        raise Unavailable(" ".join(found.missing))


@cli.command("context")
@in_loop
async def context(
    first: Annotated[
        str | None, typer.Option("--from", metavar="DATE", help="By default a week back.")
    ] = None,
    last: Annotated[str | None, typer.Option("--to", metavar="DATE", help="By default today.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print your notes and health data for a range of days."""
    from services.core.days import Look, read_period

    app = open_app()
    start, end = (read_period(text, app.clock.today(), Look.BACK) if text else None for text in (first, last))
    period = app.life_context.period(start.first if start else None, end.last if end else None)
    # Its output is often pasted into a model, so private folders stay out of it too.
    joined = await app.life_context.fetch(period, open_foreign=True)
    if as_json:
        print_json(joined.as_json())
    else:
        typer.echo(joined.as_markdown(sys.maxsize))


@cli.command("insights")
def insights(
    files: Annotated[list[str] | None, typer.Argument(metavar="[CSV...]")] = None,
    outcomes: Annotated[
        list[str] | None,
        typer.Option("--outcome", metavar="COLUMN", help="Make this an outcome, as mood is anyway."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show the findings in your history, or in each daily table without importing it."""
    from services.insights.tables import of_file, with_outcomes

    if not files:
        import asyncio

        from bot.features.calendar import CalendarFeature
        from bot.features.insights import InsightsFeature

        app = open_app()
        calendars = app.feature(CalendarFeature).calendars
        past = asyncio.run(calendars.agenda(calendars.past, patient=True)) if calendars.backends else None
        if past and past.trouble:
            progress(f"dayward: {past.trouble}")
        _show(None, with_outcomes(app.feature(InsightsFeature).insights.tables(), outcomes or ()), as_json)
    all_worked = True
    for file in files or ():
        try:
            tables = of_file(Path(file), outcomes or ())
        except DaywardError as error:
            progress(f"dayward: {error}")
            all_worked = False
        else:
            _show(file, tables, as_json)
    raise typer.Exit(0 if all_worked else 1)


def _show(file: str | None, tables: "Tables", as_json: bool) -> None:
    from services.insights.work import analyse

    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # On small matrices, more only get in the way.
    report = analyse(tables)
    if as_json:
        findings, same_day = (
            [one.model_dump(include=JSON_FIELDS) for one in links]
            for links in (report.findings, report.same_day)
        )
        print_json({"file": file, "findings": findings} | ({"same_day": same_day} if same_day else {}))
        return
    from bot.telegram.markdown import lay_out
    from services.insights.wording import report_text

    typer.echo(f"{f'{file}\n' if file else ''}{lay_out(report_text(report)).text}\n")
