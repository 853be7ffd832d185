"""`dayward doctor`: the checks, done by the running bot if there is one."""

import os
import time
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import in_loop, open_app
from bot.cli.table import cli
from config import Settings, load_settings
from services.core import Database
from services.core.database import DATABASE
from services.core.locks import file_lock, is_locked

if TYPE_CHECKING:
    from bot.doctor.results import Examination

Live = Annotated[
    bool, typer.Option("--live", help="Try each service end to end, and write a report for a bug.")
]
IN_THE_BOT = "Tried inside the running bot, with its settings and permissions."
IN_THE_TERMINAL = "Tried from this terminal, whose permissions may differ from those of a running bot."
NO_BOT = "None is running, so nothing here shows what it may do. Start it, and run this again."
STUCK = (
    "It has stopped or does not answer. If it has only just started, run this again. Otherwise restart it "
    "(./setup-launchagent.sh restart), and see logs/dayward.log in the data folder."
)


@cli.command("doctor")
@in_loop
async def doctor(live: Live = False) -> None:
    """Try each configured part for real, and say how to mend what fails."""
    from bot.doctor.report import public_report

    settings, began = load_settings(), time.monotonic()
    settings.dayward_home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with file_lock(settings.lock_path("doctor"), if_busy="Another doctor is at work. Wait until it ends."):
        examination = await examine(settings, live)
    marks = [result.mark for result in examination.results]
    failures, warnings = marks.count("FAIL"), marks.count("WARN")
    typer.echo(f"\nChecks that failed: {failures}." if failures else "\nEverything that is set up works.")
    if warnings:
        typer.echo(f"Warnings: {warnings}.")
    typer.echo(IN_THE_TERMINAL if examination.place == "terminal" else IN_THE_BOT)
    if live:
        path = settings.dayward_home / "logs" / "doctor-report.md"
        path.parent.mkdir(mode=0o700, exist_ok=True)
        path.write_text(public_report(examination, settings, time.monotonic() - began), encoding="utf-8")
        typer.echo(f"\nThe lines above are private. This report is not, and can go with a bug:\n{path}")
    # A check that hangs on a permission dialog keeps its thread, which a normal exit would wait for.
    os._exit(1 if failures else 0)


async def examine(settings: Settings, live: bool) -> "Examination":
    """Prints each result as it comes."""
    import asyncio

    from bot.doctor.diagnosis import FailureKind
    from bot.doctor.relay import BEAT_SECONDS, ask_the_bot
    from bot.doctor.results import CheckResult, Examination
    from services.operations.env_file import restart_advice

    shown: list[CheckResult] = []

    def show(examination: Examination) -> None:
        for result in examination.results[len(shown) :]:
            shown.append(result)
            typer.echo(f"{result.mark:<5}{result.title}: {result.finding}")

    examination = Examination(live=live)

    def add(kind: FailureKind, finding: str, name: str = "Running bot", title: str = "") -> None:
        result = CheckResult(name=name, title=title or name, mark="FAIL", finding=finding, kind=kind)
        if kind is FailureKind.RESTART and not live:
            result.mark = "WARN"
        examination.results.append(result)
        show(examination)

    if is_locked(settings.lock_path("bot")):
        examination = await ask_the_bot(Database(settings.dayward_home / DATABASE), live, show)
        if examination.changed:
            here = " Meanwhile, the new settings are tried from this terminal." * (not live)
            add(FailureKind.RESTART, restart_advice(examination.changed) + here)
        for title, name in examination.waiting.items():
            add(FailureKind.STUCK, "The bot gave no result.", name, title)
        if examination.waiting or not examination.done:
            add(FailureKind.STUCK, STUCK)
        if examination.place and (live or not examination.changed):
            return examination
    elif live:
        add(FailureKind.NO_BOT, NO_BOT)
    examination.place = "terminal"
    work = asyncio.create_task(open_app(settings).doctor.examine(examination))
    while not work.done():
        await asyncio.wait([work], timeout=BEAT_SECONDS)
        show(examination)
    work.result()
    return examination
