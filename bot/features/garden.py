"""The garden of memories."""

import asyncio

from assistant.tools.garden import GardenTools
from bot.command import Command, Invocation, Purpose, Reply, Tap
from bot.core import Core
from bot.feature import Feature
from services.core import DaywardError, Trust, literal, shorten
from services.core.outbox import Button, File, Message
from services.garden import picture as garden_picture
from services.garden.plants import Garden

SHOWN_CHARACTERS = 60


class GardenFeature(Feature):
    def __init__(self, core: Core) -> None:
        self.garden, self.core = Garden(core.db, core.clock), core
        commands: list[Command | Tap] = [
            Command(
                "garden", "See the garden of memories", self.show_garden, skill="garden", takes_text=True
            ),
            Tap("water", self.water),
        ]
        super().__init__(purpose=Purpose.NOTES, skills=[GardenTools(self.garden).skill()], commands=commands)

    async def show_garden(self, call: Invocation) -> Reply:
        number = call.text
        self._require_on()
        if number:
            if not number.isdecimal() or len(number) > 9:
                raise DaywardError("Send /garden alone, or with a plant's number, such as /garden 3.")
            self.garden.tend([self.garden.get(int(number))], "recalled")
            plant = self.garden.get(int(number))
            text = f"{plant.caption}, planted {plant.planted_on}\n\n{literal(plant.memory)}"
            return Message(text, trust=plant.trust)
        if not (plants := self.garden.plants()):
            return "Nothing is planted yet. Ask me to plant a memory."
        lines = (f"{plant.caption}: {literal(shorten(plant.memory, SHOWN_CHARACTERS))}" for plant in plants)
        return Message(
            "\n".join(lines),
            ((Button("Water all", "water"),),),
            Trust.of(*(plant.trust for plant in plants)),
            file=File("garden.png", await asyncio.to_thread(garden_picture.draw, plants)),
        )

    def water(self, _: Invocation) -> str:
        self._require_on()
        self.garden.tend(plants := self.garden.plants(), "watered")
        return f"💧 Plants watered: {len(plants)}."

    def _require_on(self) -> None:
        if not self.core.skills.is_on("garden"):
            raise DaywardError("The garden is switched off. /skills says how to turn it on.")


setup = GardenFeature
