"""Starting the bot, by hand or through launchd."""

import sys
from pathlib import Path

from bot.cli import demo, init
from bot.cli.common import in_loop, open_app
from bot.cli.table import cli
from config import SETTING_NAMES, load_settings
from services.core import DaywardError
from services.core.locks import file_lock

SEARCH_PATH = "/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"


@cli.command("start")
def start() -> None:
    """Run the bot, after setting it up if need be. This is what ./run-bot.sh does."""
    settings = load_settings()
    if not settings.telegram_bot_token and not sys.stdin.isatty():
        demo.demo()
    elif (settings.telegram_bot_token and settings.my_telegram_user_id) or init.set_up(settings):
        run()


@cli.command("run")
def run() -> None:
    """Run the bot."""
    from bot.app import App
    from bot.telegram.full_disk import serve_despite_faults
    from services.operations.backup import is_staged, put_in_place

    settings = load_settings()
    settings.dayward_home.mkdir(mode=0o700, parents=True, exist_ok=True)

    def open_bot() -> App:
        report = put_in_place(settings) if is_staged(settings) else None
        app = open_app(channel="telegram")
        if report:
            app.restarter.request(report)
        return app

    with file_lock(settings.lock_path("bot"), if_busy="Dayward is already running with this data folder."):
        serve_despite_faults(settings, open_bot)


@cli.command("self-check", hidden=True)
@in_loop
async def self_check() -> None:
    """Go through a start without reaching anything. The update job runs this on a copy of the data."""
    import importlib

    importlib.import_module("bot.telegram.daemon")
    app = open_app()
    assert app.channel.dispatcher and app.channel.conversation and app.jobs() and app.telegram_parts()

    for endpoint in app.channel.runner.endpoints.values():
        await app.channel.runner.load(endpoint)
    print("The settings, the database and every feature load.")


@cli.command("launch-agent", hidden=True)
def launch_agent(label: str, program: Path, plist: Path) -> None:
    """Write the LaunchAgent's file, for setup-launchagent.sh."""
    import plistlib

    from assistant.models.providers import configured_endpoints

    settings = load_settings()
    if not (settings.telegram_bot_token and settings.my_telegram_user_id):
        raise DaywardError("The bot is not set up yet. Run ./run-bot.sh first.")
    configured_endpoints(settings)
    # launchd gives no shell profile, so it is told where the settings are, and must find the same ones there.
    pointers = {
        "DAYWARD_HOME": str(settings.dayward_home),
        "DAYWARD_ENV_FILE": str(settings.dayward_env_file),
    }
    if settings.dayward_base_env_file:
        pointers["DAYWARD_BASE_ENV_FILE"] = str(settings.dayward_base_env_file)
    saved = load_settings(pointers)
    differing = [
        name for name in SETTING_NAMES if getattr(saved, name.lower()) != getattr(settings, name.lower())
    ]
    if differing:
        advice = f"Put {', '.join(differing)} into {settings.dayward_env_file}."
        raise DaywardError(f"launchd cannot see your shell's settings. {advice}")
    output = settings.dayward_home / "logs" / "launchd.log"
    output.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    agent = {
        "Label": label,
        "ProgramArguments": [str(program), "run"],
        "WorkingDirectory": str(program.parent),
        "EnvironmentVariables": pointers | {"PATH": SEARCH_PATH},
        "RunAtLoad": True,
        "KeepAlive": True,
        "ThrottleInterval": 60,
        "MaterializeDatalessFiles": True,
        "StandardOutPath": str(output),
        "StandardErrorPath": str(output),
    }
    plist.write_bytes(plistlib.dumps(agent))
    plist.chmod(0o644)
