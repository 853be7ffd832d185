import asyncio
from typing import Literal

from assistant.tool import Action, Effect, Outcome, Plan, Tool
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


async def tend_garden(
    memory: str = "",
    topic: Topic | None = None,
    plants: list[int] | None = None,
    recall: bool = False,
    *,
    garden: Garden,
    action: Action,
) -> Outcome:
    """Tend your garden. plant: a `memory`, in one sentence, whose `topic` decides the species. water: the
    `plants` with these numbers, or all; wilted ones recover. recall: dwell on their memories. Both help them
    grow."""
    if topic:
        plant = garden.plant(memory, topic, action.trust)
        return Outcome(_line(plant), plant.trust, receipt=f"{plant.caption}: {literal(plant.memory)}")
    chosen = [garden.get(number) for number in dict.fromkeys(plants)] if plants else garden.plants()
    garden.tend(chosen, "recalled" if recall else "watered")
    if not recall:
        line = f"Plants watered: {len(chosen)}."
        return Outcome(line, receipt=f"💧 {line}")
    grown = [garden.get(plant.id) for plant in chosen]
    receipt = f"💭 Remembered: {'; '.join(plant.caption for plant in grown)}"
    return Outcome("\n".join(map(_line, grown)), Trust.of(*(plant.trust for plant in grown)), receipt)


async def view_garden(send_picture: bool = False, *, garden: Garden) -> Outcome:
    """See your garden, with each plant's number, stage and memory."""
    plants = garden.plants()
    file = File("garden.png", await asyncio.to_thread(garden_picture.draw, plants)) if send_picture else None
    text = "\n".join([as_emoji(plants), *map(_line, plants)]) if plants else "Nothing is planted yet."
    return Outcome(text, Trust.of(*(plant.trust for plant in plants)), file=file)


async def plan_pruning(plant: int, *, garden: Garden) -> Plan:
    found = garden.get(plant)
    return Plan(
        {"plant": plant}, card=f"**Prune** {found.caption}: {literal(found.memory)}", card_trust=found.trust
    )


async def prune_plant(plant: int, *, garden: Garden) -> Outcome:
    """Take the plant with this number out of your garden. Saved facts stay as they are."""
    garden.prune(plant)
    return Outcome("Pruned.", receipt=f"✂️ Plant No. {plant} is pruned.", undo=plant)


async def replant(plant: int, *, garden: Garden) -> str:
    garden.replant(plant)
    return f"Plant No. {plant} is back in the garden."


TEND_GARDEN = Tool(
    run=tend_garden,
    prepare=plan_tending,
    effect=Effect.ADD,
    activity="Tending the garden",
    card={"memory": "> {}", "topic": "", "plants": "Plants No. {}", "recall": "Recalling their memories"},
    keywords="sow seedling plant water",
    resumable=True,
)
VIEW_GARDEN = Tool(
    run=view_garden, effect=Effect.READ, activity="Walking in the garden", keywords="flowers bloom growing"
)
PRUNE_PLANT = Tool(
    run=prune_plant,
    prepare=plan_pruning,
    undo=replant,
    effect=Effect.CHANGE,
    activity="Pruning",
    keywords="uproot weed",
    resumable=True,
)
