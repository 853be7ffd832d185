"""Runs scripts on the Mac. Values travel as arguments, so that no text can become code."""

import asyncio
import contextlib
import re
import shutil
import sys
from asyncio.subprocess import DEVNULL, PIPE
from pathlib import Path
from typing import Literal

from config import Settings
from services.core import DaywardError, ForeignTextError, Unavailable

type Language = Literal["AppleScript", "JavaScript"]

MAX_ARGUMENT_BYTES = 100_000
MAX_OUTPUT_BYTES = 16_000_000
PYTHON = Path(sys.executable).resolve()
"""macOS grants permissions to the real program, not to a virtual environment's link to it."""
PRIVACY = "System Settings > Privacy & Security"
NO_ANSWER = (
    "{app} did not answer in time, so what I asked of it may or may not have happened. A permission "
    "dialog may be waiting on the Mac's screen; if there is none, allow {python} in " + PRIVACY + "."
)
NOT_ALLOWED = "macOS does not let me control {app}. Allow {python} in " + PRIVACY + " > Automation."
NO_ACCESSIBILITY = (
    "macOS does not let me press keys or buttons. Allow {python} in " + PRIVACY + " > Accessibility."
)
NOT_RUNNING = "{app} is not running and could not be started. Log in at the Mac's screen and open it."
UNAVAILABLE = {
    -1743: NOT_ALLOWED,
    -1744: NOT_ALLOWED,
    -10004: NOT_ALLOWED,
    -25211: NO_ACCESSIBILITY,
    1002: NO_ACCESSIBILITY,
    -1712: NO_ANSWER,
    -600: NOT_RUNNING,
    -609: NOT_RUNNING,
    -10810: NOT_RUNNING,
}
REFUSED = {
    -128: "It was cancelled at the Mac.",
    -1708: "{app} does not understand that command.",
    -1719: "{app} has no such item. Check the name.",
    -1728: "{app} has no such item. Check the name.",
    -2740: "The script has a syntax error.",
    -2741: "The script has a syntax error.",
}


class ScriptFailed(ForeignTextError):
    """Its message ends in the script's own words, which are foreign. `advice` is ours alone."""

    def __init__(self, advice: str, said: str) -> None:
        super().__init__(f"{advice} It said: {said}" if said else advice)
        self.advice = advice


def find_osascript() -> str | None:
    found = shutil.which("osascript")
    return found and str(Path(found).absolute())


def on_a_mac(_: Settings) -> bool:
    return bool(find_osascript())


class Osascript:
    def __init__(self, path: str) -> None:
        self._path = path

    async def run(
        self,
        script: str,
        *arguments: str,
        language: Language = "AppleScript",
        seconds: float = 30,
        app: str = "the app",
    ) -> str:
        """The script's result. `app` names what it talks to, for the advice in an error."""
        values = [text.encode(errors="replace") for text in (script, *arguments)]
        if any(b"\0" in value for value in values):
            raise DaywardError("The text holds a NUL character, which macOS cannot take. Remove it.")
        if sum(map(len, values)) > MAX_ARGUMENT_BYTES:
            raise DaywardError(f"That is too long for the Mac's apps: at most {MAX_ARGUMENT_BYTES:,} bytes.")
        # Without "--", a value that starts with a dash would be read as an option.
        command: list[str | bytes] = [self._path, "-l", language, "-e", values[0], "--", *values[1:]]
        try:
            process = await asyncio.create_subprocess_exec(*command, stdin=DEVNULL, stdout=PIPE, stderr=PIPE)
        except OSError as error:
            raise Unavailable(f"{self._path} could not be started: {error.strerror}.") from None
        try:
            async with asyncio.timeout(seconds):
                output, errors = await asyncio.gather(_read(process.stdout), _read(process.stderr))
                await process.wait()
        except TimeoutError:
            raise Unavailable(_worded(NO_ANSWER, app)) from None
        finally:
            with contextlib.suppress(ProcessLookupError):
                process.kill()
        if process.returncode:
            raise _failure(errors, app)
        return output.removesuffix("\n")


async def _read(stream: asyncio.StreamReader | None) -> str:
    assert stream
    try:
        await stream.readexactly(MAX_OUTPUT_BYTES)
    except asyncio.IncompleteReadError as ended:
        return ended.partial.decode(errors="replace")
    raise DaywardError(f"The script wrote over {MAX_OUTPUT_BYTES:,} bytes, so I stopped it.")


def _failure(errors: str, app: str) -> DaywardError:
    said = " ".join(errors.split())
    number = int(match[1]) if (match := re.search(r"\((-?\d{1,9})\)$", said)) else 0
    if number in UNAVAILABLE:
        return Unavailable(_worded(UNAVAILABLE[number], app))
    advice = REFUSED.get(number, "{app} reported an error" + (f" ({number})." if number else "."))
    return ScriptFailed(_worded(advice, app), said[-400:])


def _worded(advice: str, app: str) -> str:
    text = advice.format(app=app, python=PYTHON)
    return text.replace("the app", "The app", 1) if text.startswith("the app") else text
