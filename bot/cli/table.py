"""The `dayward` command, to which each module of this package adds its own."""

import importlib
import pkgutil

import typer

import bot.cli

cli = typer.Typer(
    help="A personal assistant that joins your notes and health data, reached through Telegram.",
    epilog="With --persona NAME, any command uses that persona's settings and data.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


def load_commands() -> typer.Typer:
    for module in pkgutil.iter_modules(bot.cli.__path__):
        importlib.import_module(f"bot.cli.{module.name}")
    cli.registered_commands.sort(key=lambda command: command.name or "")
    return cli
