import asyncio
from dataclasses import dataclass
from typing import Literal

from assistant.tool import Action, Effect, Outcome, Plan, Skill, Tool
from assistant.tools.arguments import given
from assistant.transcript import mark_foreign
from services.core import Trust, literal
from services.core.outbox import File
from services.garden import picture as garden_picture
from services.garden.plants import Garden, Plant, as_emoji
from services.memory.fact import Topic


def _line(plant: Plant) -> str:
    memory = plant.memory if plant.trust is Trust.OWNER else mark_foreign("garden", plant.memory)
    return f"{plant.caption}, planted {plant.planted_on}: {memory}"


async def plan_tending(
    action: Literal["plant", "water", "recall"],
    memory: str | None = None,
    topic: Topic | None = None,
    plants: list[int] | None = None,
) -> Plan:
    if action == "plant":
        return Plan({"memory": given(memory, "memory"), "topic": given(topic, "topic")})
    if action == "recall":
        return Plan({"plants": given(plants or None, "plants"), "recall": True})
    return Plan({"plants": plants})


@dataclass
class GardenTools:
    garden: Garden

    async def tend_garden(
        self,
        memory: str = "",
        topic: Topic | None = None,
        plants: list[int] | None = None,
        recall: bool = False,
        *,
        action: Action,
    ) -> Outcome:
        """Tend your garden. plant: a `memory`, in one sentence, whose `topic` decides the species. water: the
        `plants` with these numbers, or all; wilted ones recover. recall: dwell on their memories. Both help
        them grow."""
        if topic:
            plant = self.garden.plant(memory, topic, action.trust)
            return Outcome(_line(plant), plant.trust, receipt=f"{plant.caption}: {literal(plant.memory)}")
        chosen = (
            [self.garden.get(number) for number in dict.fromkeys(plants)] if plants else self.garden.plants()
        )
        self.garden.tend(chosen, "recalled" if recall else "watered")
        if not recall:
            line = f"Plants watered: {len(chosen)}."
            return Outcome(line, receipt=f"💧 {line}")
        grown = [self.garden.get(plant.id) for plant in chosen]
        receipt = f"💭 Remembered: {'; '.join(plant.caption for plant in grown)}"
        return Outcome("\n".join(map(_line, grown)), Trust.of(*(plant.trust for plant in grown)), receipt)

    async def view_garden(self, send_picture: bool = False) -> Outcome:
        """See your garden, with each plant's number, stage and memory."""
        plants = self.garden.plants()
        file = (
            File("garden.png", await asyncio.to_thread(garden_picture.draw, plants)) if send_picture else None
        )
        text = "\n".join([as_emoji(plants), *map(_line, plants)]) if plants else "Nothing is planted yet."
        return Outcome(text, Trust.of(*(plant.trust for plant in plants)), file=file)

    async def plan_pruning(self, plant: int) -> Plan:
        found = self.garden.get(plant)
        return Plan(
            {"plant": plant},
            card=f"**Prune** {found.caption}: {literal(found.memory)}",
            card_trust=found.trust,
        )

    async def prune_plant(self, plant: int) -> Outcome:
        """Take the plant with this number out of your garden. Saved facts stay as they are."""
        self.garden.prune(plant)
        return Outcome("Pruned.", receipt=f"✂️ Plant No. {plant} is pruned.", undo=plant)

    async def replant(self, plant: int) -> str:
        self.garden.replant(plant)
        return f"Plant No. {plant} is back in the garden."

    def skill(self) -> Skill:
        tools = [
            Tool(
                self.tend_garden,
                Effect.ADD,
                "Tending the garden",
                prepare=plan_tending,
                card={
                    "memory": "> {}",
                    "topic": "",
                    "plants": "Plants No. {}",
                    "recall": "Recalling their memories",
                },
                keywords="sow seedling plant water",
                resumable=True,
            ),
            Tool(self.view_garden, Effect.READ, "Walking in the garden", keywords="flowers bloom growing"),
            Tool(
                self.prune_plant,
                Effect.CHANGE,
                "Pruning",
                prepare=self.plan_pruning,
                undo=self.replant,
                keywords="uproot weed",
                resumable=True,
            ),
        ]
        return Skill("garden", tools, default="off")
