from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import open_app
from bot.cli.table import cli

if TYPE_CHECKING:
    from bot.app import App


@cli.command("jobs")
def jobs(name: Annotated[str | None, typer.Argument(metavar="[NAME]")] = None) -> None:
    """List the jobs, or run one to its end."""
    from bot.wording import job_facts

    app = open_app()
    if name:
        raise typer.Exit(0 if run_and_print(app, name) else 1)
    for status in app.scheduler.statuses():
        typer.echo(f"{status.job.name}: {status.job.description}")
        for label, fact in job_facts(status, app.clock).items():
            typer.echo(f"  {label}: {fact}")


def run_and_print(app: "App", name: str) -> bool:
    import asyncio

    from bot.terminal import Terminal

    async def run() -> bool:
        status = await app.scheduler.run_to_end(name)
        Terminal(app).print_outbox()
        await app.scheduler.run_wanted()
        return not status.last_failed

    return asyncio.run(run())
