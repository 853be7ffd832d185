import sys
import tempfile
from pathlib import Path

import typer

from bot.cli import chat, jobs
from bot.cli.common import open_app
from bot.cli.table import cli
from config import Settings, build_settings, load_settings

# Nothing else is taken over, so that the demo cannot touch the owner's data.
MODEL_SETTINGS = ("llm_", "openai_", "anthropic_", "gemini_", "google_", "openrouter_")


@cli.command("demo")
def demo() -> None:
    """Print a made-up person's briefing, then chat about their year. Needs no account or key."""
    from services.health.daily_table import import_daily_table
    from services.made_up_year import write_made_up_year

    interactive = sys.stdin.isatty() and sys.stdout.isatty()
    with tempfile.TemporaryDirectory(prefix="dayward-demo-") as folder:
        app = open_app(_settings(folder, with_model=interactive))
        table = Path(folder, "made-up-health.csv")
        write_made_up_year(app.vault.reach(), table, app.clock.today())
        import_daily_table(table, app.health)
        typer.echo(
            "This is a demo. The person, their year of notes and their health figures are all made up.\n"
        )
        jobs.run_and_print(app, "morning_briefing")
        if not interactive:
            typer.echo("To set up your own bot, run ./run-bot.sh or `dayward init` in a terminal.")
            return
        if not app.settings.llm_model:
            typer.echo("No model is set up, so what you type is saved in the made-up vault.")
        chat.converse(app)


def _settings(folder: str, with_model: bool) -> Settings:
    own = load_settings()
    model = {name: value for name, value in own if with_model and name.startswith(MODEL_SETTINGS)}
    return build_settings({"DAYWARD_HOME": folder, "TIMEZONE": own.timezone}).model_copy(update=model)
