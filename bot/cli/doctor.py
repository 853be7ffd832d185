import os

import typer

from bot.cli.common import open_app
from bot.cli.table import cli


@cli.command("doctor")
def doctor() -> None:
    """Try each configured part for real, and say how to mend what fails."""
    import asyncio

    from services.core import explain

    app = open_app()

    async def run_checks() -> None:
        failures = 0
        for check in app.checks():
            try:
                mark, finding = "ok", await asyncio.wait_for(check.run(), check.seconds)
            except TimeoutError:
                mark, finding = "FAIL", "No answer in time. On a Mac, a permission prompt may be waiting."
            except Exception as error:
                mark, finding = "FAIL", explain(error)
            failures += mark == "FAIL"
            typer.echo(app.settings.redact(f"{mark:<5}{check.name}: {finding}"))
        typer.echo(f"\nChecks that failed: {failures}." if failures else "\nEverything that is set up works.")
        # A check that hangs on a permission prompt keeps its thread, which a normal exit would wait for.
        os._exit(1 if failures else 0)

    asyncio.run(run_checks())
