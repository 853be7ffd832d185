import re
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli import chat, upkeep
from bot.cli.common import in_loop, open_app
from bot.cli.table import cli
from config import build_settings, load_settings

if TYPE_CHECKING:
    from bot.app import App
    from services.memory.fact import Importance, Topic

# Nothing else is taken over, so that the demo cannot touch the owner's data.
MODEL_SETTINGS = re.compile("(llm|llama|openai|anthropic|gemini|google|openrouter|deepseek|mistral)_")
MADE_UP_FACTS: "list[tuple[str, Topic, Importance]]" = [
    ("Is allergic to penicillin", "health", "core"),
    ("Wants to run a half marathon", "hobbies", "normal"),
    ("Has a sister who lives by the sea", "people", "normal"),
]


@cli.command("demo")
def demo(
    dashboard: Annotated[bool, typer.Option("--dashboard", help="Show it in the dashboard.")] = False,
) -> None:
    """Print a made-up person's briefing and findings, then chat about their year. Needs no account or key."""
    interactive = sys.stdin.isatty() and sys.stdout.isatty()
    with tempfile.TemporaryDirectory(prefix="dayward-demo-") as folder:
        # Without the chat, the folder is gone before anyone could open the chart.
        app = made_up_app(folder, interactive, briefing_chart=interactive)
        record_runs(app)
        typer.echo("This is a demo. The person, their notes, calendar and health figures are all made up.\n")
        upkeep.run_and_print(app, "morning_briefing")
        _show_findings(app)
        if dashboard:
            _show_dashboard(app)
            return
        if not interactive:
            typer.echo("To set up your own bot, run ./run-bot.sh or `dayward init` in a terminal.")
            return
        if not app.settings.llm_model:
            typer.echo("No model is set up, so what you type is saved in the made-up vault.")
        chat.converse(app)


def record_runs(app: "App") -> None:
    from bot.features.factors import FactorsFeature
    from bot.features.health import HealthFeature
    from services.demo.year import made_up_runs
    from services.health.history import Origin
    from services.health.readings import Readings

    runs = made_up_runs(app.vault.reach(), app.clock.zone())
    app.feature(HealthFeature).health.store(Origin.TABLE, Readings(activities=runs))
    for twin_of_run in ("running", "workout"):
        app.feature(FactorsFeature).outcomes.factors.edits.set_hidden(twin_of_run, True)


@in_loop
async def _show_findings(app: "App") -> None:
    from bot.features.calendar import CalendarFeature
    from bot.features.insights import InsightsFeature
    from bot.terminal import Terminal
    from services.core.factor_source import spoken
    from services.core.outbox import Message
    from services.demo.year import PLANTED
    from services.insights.wording import amount, interval, sentence

    await app.feature(CalendarFeature).calendars.refresh()
    insights = app.feature(InsightsFeature).insights
    tables = insights.tables()
    report = (await insights.refresh(tables)).report
    missed = dict(PLANTED)
    lines = [
        "🔎 **Findings**, from the notes and the calendar, beside the effects that were planted",
        "",
    ]
    for finding in report.findings:
        metric, truth = finding.outcome, missed.pop((finding.factor, finding.metric, finding.lag), 0)
        planted = f"Planted: {amount(metric, truth, '+')}" if truth else "Not planted, so a false finding"
        lines.append(f"- {sentence(finding)}\n  {planted}; {interval(metric, finding)}.")
    lines += [f"- Planted but missed: {spoken(habit)} on {spoken(name)}." for habit, name, _ in missed]
    habits = set(report.tested) - tables.roles.metrics.keys()
    cleared = sorted(habits - {finding.factor for finding in report.findings})
    lines.append(
        f"\nFound {len(PLANTED) - len(missed)} of {len(PLANTED)} planted effects in {report.tests} tests."
        f" Nothing was found for: {', '.join(map(spoken, cleared))}."
    )
    app.outbox.put(Message("\n".join(lines), label="findings"))
    Terminal(app).print_outbox()


@in_loop
async def _show_dashboard(app: "App") -> None:
    """Serve on a free port until Ctrl-C. Jobs that are run by hand print their messages here."""
    import asyncio

    from bot.dashboard.keys import Keys
    from bot.dashboard.server import serve
    from bot.features.dashboard import listen
    from bot.features.memory import MemoryFeature
    from bot.terminal import Terminal
    from services.memory.fact import new_fact

    terminal = Terminal(app)
    facts = [new_fact(*fact, app.clock.today(), "demo") for fact in MADE_UP_FACTS]
    app.feature(MemoryFeature).memory.edit(lambda edit: list(map(edit.add, facts)), for_model=False)

    async def run_jobs() -> bool:
        await app.scheduler.run_wanted()
        terminal.print_outbox()
        return False

    with listen(0) as listening, suppress(asyncio.CancelledError):
        work = asyncio.gather(serve(app, listening), app.outbox.wakeup.serve(run_jobs, 1))
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, work.cancel)
        link = Keys(app.db, app.clock).new_link(listening.getsockname()[1])
        typer.echo(f"Open the dashboard with this link, which works once. Ctrl-C ends the demo.\n{link}")
        await work


def made_up_app(
    folder: str, with_model: bool, time_source: Callable[[], float] = time.time, **switches: object
) -> "App":
    from bot.features.factors import FactorsFeature
    from bot.features.health import HealthFeature
    from services.demo.year import write_made_up_year
    from services.health.daily_table import import_daily_table

    table, calendar = Path(folder, "made-up-health.csv"), Path(folder, "made-up.ics")
    own = load_settings()
    model = {name: value for name, value in own if with_model and MODEL_SETTINGS.match(name)}
    made_up = {"DAYWARD_HOME": folder, "TIMEZONE": own.timezone, "CALENDARS": str(calendar)}
    settings = build_settings(made_up).model_copy(update=model | {"apple_calendar": False} | switches)
    app = open_app(settings, time_source=time_source)
    write_made_up_year(app.vault.reach(), table, calendar, app.clock.today())
    import_daily_table(table, app.feature(HealthFeature).health)
    app.feature(FactorsFeature).outcomes.factors.edits.set_hidden("about_a_made_up_day", True)  # A label.
    return app
