"""The guided set-up. Each answer is checked, then saved at once, so an interrupted one can go on."""

import shlex
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import typer

from bot.cli import demo
from bot.cli.common import open_app
from bot.cli.table import cli
from config import Settings, SettingsError, build_settings, env_lines, load_settings
from services.core import DaywardError
from services.core.locks import file_lock
from services.operations.env_file import save_settings


@cli.command("init")
def init() -> None:
    """Set up the bot: its token, pairing with you, the vault and the model."""
    if set_up(settings := load_settings()):
        persona = f" --persona {settings.dayward_home.name}" if settings.dayward_base_env_file else ""
        typer.echo(f"Start the bot with ./run-bot.sh{persona}, or `dayward{persona} run`.")


def set_up(settings: Settings) -> bool:
    """False if there is no token, and so nothing to run."""
    with file_lock(settings.lock_path("bot"), if_busy="Stop the running bot first, then set it up again."):
        username = _until_valid(_token)
        if not username:
            if not sys.stdin.isatty() or typer.confirm("See the demo instead?", default=True):
                demo.demo()
            return False
        if not load_settings().my_telegram_user_id:
            _pair(username)
        from bot.model_choice import choose_model

        _until_valid(_vault)
        _until_valid(lambda settings: choose_model(settings, _ask, _as_path))
    typer.echo(f"\nAll set. The settings are in {settings.dayward_env_file}; `dayward doctor` checks them.")
    return True


def _ask(question: str, *, secret: bool = False) -> str:
    try:
        hidden = secret and sys.stdin.isatty()
        return str(typer.prompt(question, default="", show_default=False, hide_input=hidden)).strip()
    except typer.Abort:
        if sys.stdin.isatty():
            raise
        return ""


def _until_valid[R](step: Callable[[Settings], R]) -> R:
    while True:
        try:
            return step(load_settings())
        except (DaywardError, SettingsError) as error:
            if not sys.stdin.isatty():
                raise
            typer.echo(f"{error}\n")


def _token(settings: Settings) -> str | None:
    """The bot's user name."""
    import asyncio

    from bot.telegram.client import TokenRefused
    from bot.telegram.setup import bot_username

    if settings.telegram_bot_token:
        with suppress(TokenRefused):
            return asyncio.run(bot_username(settings))
        typer.echo("Telegram refuses the token that is set.")
    typer.echo("In Telegram, send /newbot to @BotFather. It answers with a token.")
    if not (token := _ask("Bot token (Enter if you have none)", secret=True)):
        return None
    if token in _tokens_in_use(settings):
        raise DaywardError("Another persona has that bot. Make one for this persona with /newbot.")
    answer = {"TELEGRAM_BOT_TOKEN": token}
    username = asyncio.run(
        bot_username(build_settings(answer | {"TELEGRAM_API_URL": settings.telegram_api_url}))
    )
    save_settings(settings, answer)
    return username


def _written(env_file: Path) -> dict[str, str | None]:
    return {key.upper(): value for _, key, value in env_lines(env_file) if key}


def _tokens_in_use(settings: Settings) -> set[str | None]:
    """The other personas' tokens. Two processes on one bot would take each other's messages."""
    files = {*settings.base_home.glob("personas/*/.env"), settings.dayward_base_env_file}
    others = files - {settings.dayward_env_file}
    return {_written(Path(file)).get("TELEGRAM_BOT_TOKEN") for file in others if file}


def _pair(username: str) -> None:
    import asyncio
    import secrets

    from bot.telegram.setup import pair

    code = secrets.token_hex(4).upper()
    typer.echo(f"\nTo pair, open https://t.me/{username}?start={code} or send @{username} this code: {code}")
    app = open_app(channel="telegram")
    owner = asyncio.run(pair(app, code))
    save_settings(app.settings, {"MY_TELEGRAM_USER_ID": str(owner.id)})
    typer.echo(f"Paired with {owner.full_name}. Nobody else can reach the bot.")


def _as_path(typed: str) -> Path:
    path = Path(typed).expanduser()
    with suppress(ValueError):
        # What is dragged into Terminal arrives quoted or escaped for the shell.
        path = path if path.exists() else Path(" ".join(shlex.split(typed))).expanduser()
    return path


def _vault(settings: Settings) -> None:
    typed = _ask(f"\nYour Obsidian vault's folder (Enter for {settings.vault_path})")
    if not typed:
        return
    if not (folder := _as_path(typed)).is_dir():
        raise DaywardError(f"{folder} is not a folder.")
    save_settings(settings, {"VAULT_PATH": str(folder.absolute())})
