import sys
from contextlib import suppress
from typing import TYPE_CHECKING

from bot.cli.common import open_app, progress
from bot.cli.table import cli
from services.core.locks import file_lock

if TYPE_CHECKING:
    from bot.app import App


@cli.command("chat")
def chat() -> None:
    """Talk to the assistant in the terminal."""
    converse(open_app())


def converse(app: "App") -> None:
    import asyncio
    from getpass import getpass

    from assistant.models.providers import configured_endpoints
    from bot.terminal import Terminal

    configured_endpoints(app.settings)  # A wrong setting is told now, and not at the first message.
    terminal, interactive = Terminal(app), sys.stdin.isatty()
    if interactive:
        import readline  # noqa: F401 - gives input() line editing, and lines of any length

        progress("Type a message, or /help. A number such as /1 presses a button. Ctrl-D ends the chat.")
    busy = "Another `dayward chat` is open with this data folder."
    with (
        file_lock(app.settings.lock_path("chat"), if_busy=busy),
        asyncio.Runner() as loop,
        suppress(EOFError),
    ):
        loop.run(terminal.catch_up())
        while True:
            read = getpass if interactive and app.channel.forms.wants_secret else input
            if line := read("> " if interactive else "").strip():
                loop.run(terminal.hear(line))
