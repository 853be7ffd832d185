"""Checking what the owner types into a form."""

from collections.abc import Callable, Sequence

from bot.command import Ask
from services.core import DaywardError, literal


async def ask_until_valid[T](
    ask: Ask, question: str, read: Callable[[str], T], choices: Sequence[str] = ()
) -> T:
    """What `read` makes of the answer. Its DaywardError becomes the next question."""
    while True:
        answer = await ask(question, choices)
        try:
            return read(answer)
        except DaywardError as error:
            question = f"{literal(str(error))} (/cancel ends this.)"


async def choose(ask: Ask, question: str, choices: Sequence[str]) -> str:
    def read(answer: str) -> str:
        for choice in choices:
            if choice.casefold() == answer.casefold():
                return choice
        raise DaywardError(f"Choose one of: {', '.join(choices)}.")

    return await ask_until_valid(ask, question, read, choices)
