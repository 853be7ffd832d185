import asyncio

from assistant.skills import Skills
from bot.command import Command, Reply, Tap
from services.core import DaywardError, Trust, literal, shorten
from services.core.outbox import Button, File, Message
from services.garden import picture as garden_picture
from services.garden.plants import Garden

SHOWN_CHARACTERS = 60


def _require_on(skills: Skills) -> None:
    if not skills.is_on("garden"):
        raise DaywardError("The garden is switched off. /skills says how to turn it on.")


async def show_garden(number: str, *, garden: Garden, skills: Skills) -> Reply:
    _require_on(skills)
    if number:
        if not number.isdecimal() or len(number) > 9:
            raise DaywardError("Send /garden alone, or with a plant's number, such as /garden 3.")
        garden.tend([garden.get(int(number))], "recalled")
        plant = garden.get(int(number))
        text = f"{plant.caption}, planted {plant.planted_on}\n\n{literal(plant.memory)}"
        return Message(text, trust=plant.trust)
    if not (plants := garden.plants()):
        return "Nothing is planted yet. Ask me to plant a memory."
    lines = (f"{plant.caption}: {literal(shorten(plant.memory, SHOWN_CHARACTERS))}" for plant in plants)
    return Message(
        "\n".join(lines),
        ((Button("Water all", "water"),),),
        Trust.of(*(plant.trust for plant in plants)),
        file=File("garden.png", await asyncio.to_thread(garden_picture.draw, plants)),
    )


def water(_: str, *, garden: Garden, skills: Skills) -> str:
    _require_on(skills)
    garden.tend(plants := garden.plants(), "watered")
    return f"💧 Plants watered: {len(plants)}."


GARDEN = Command(name="garden", description="See the garden of memories", run=show_garden)
WATER = Tap(action="water", run=water)
