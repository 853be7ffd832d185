from bot.command import Tap
from bot.forms import Forms


def choose(argument: str, *, forms: Forms) -> None:
    forms.choose(argument)


CHOOSE = Tap(action="answer", run=choose, once=True)
