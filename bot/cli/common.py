"""What the commands share."""

import json
import time
from collections.abc import Callable, Coroutine
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

import typer

from config import Settings, load_settings

if TYPE_CHECKING:
    from bot.app import App

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]


def in_loop[**P, R](work: Callable[P, Coroutine[Any, Any, R]]) -> Callable[P, R]:
    """Makes an async function a plain one. asyncio is imported only when that is called."""

    @wraps(work)
    def run(*arguments: P.args, **options: P.kwargs) -> R:
        import asyncio

        return asyncio.run(work(*arguments, **options))

    return run


def open_app(
    settings: Settings | None = None, channel: str = "terminal", time_source: Callable[[], float] = time.time
) -> "App":
    from bot.app import App
    from bot.logs import start_logging

    settings = settings or load_settings()
    app = App(settings, channel, time_source)
    start_logging(settings, to_console=channel == "telegram")
    return app


def print_json(value: Any) -> None:
    typer.echo(json.dumps(value, ensure_ascii=False))


def progress(line: str) -> None:
    typer.echo(line, err=True)
