import sys

from bot.cli import demo, init
from bot.cli.common import open_app
from bot.cli.table import cli
from config import load_settings
from services.core.locks import file_lock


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
def self_check() -> None:
    """Go through a start without reaching anything. The update job runs this on a copy of the data."""
    import asyncio
    import importlib

    importlib.import_module("bot.telegram.daemon")
    app = open_app()
    assert app.channel.dispatcher and app.channel.conversation and app.jobs() and app.telegram_parts()

    async def load_models() -> None:
        for endpoint in app.channel.runner.endpoints.values():
            await app.channel.runner.load(endpoint)

    asyncio.run(load_models())
    print("The settings, the database and every feature load.")
