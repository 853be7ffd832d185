from datetime import timedelta
from typing import Annotated

import typer

from bot.cli.common import AsJson, open_app, print_json, progress
from bot.cli.table import cli
from services.core import DaywardError, Period, Unavailable, long_date


@cli.command("agenda")
def agenda(
    first: Annotated[str | None, typer.Option("--from", metavar="DATE", help="By default today.")] = None,
    last: Annotated[
        str | None, typer.Option("--to", metavar="DATE", help="By default a week in all.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print your calendars' events for a range of days."""
    import asyncio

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
    found = asyncio.run(calendars.agenda(period, timedelta(0), patient=True))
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
