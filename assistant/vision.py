"""Asking a model that can see about one picture, outside the conversation's own prompt."""

from dataclasses import replace
from pathlib import Path

from assistant.runner import TurnRunner
from assistant.transcript import spoken_text, user_item, with_pictures
from assistant.turn import Profile, Turn
from services.core import DaywardError

LOOKING = Profile("looking")


async def describe_picture(runner: TurnRunner, turn: Turn, picture: Path, question: str) -> str:
    """The answer is foreign text."""
    if not picture.exists():
        raise DaywardError("There is no such picture.")
    aside = replace(turn, show=lambda draft: None)
    return spoken_text(await runner.run(LOOKING, aside, [with_pictures(user_item(question), [str(picture)])]))
