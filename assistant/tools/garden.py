import asyncio

from assistant.tool import Action, Effect, Outcome, Plan, Tool
from assistant.transcript import mark_foreign
from services.markdown import literal
from services.memory.fact import Topic
from services.outbox import File
from services.play import garden_picture
from services.play.garden import Garden, Plant, as_emoji
from services.trust import Trust


def _line(plant: Plant) -> str:
    memory = plant.memory if plant.trust is Trust.OWNER else mark_foreign("garden", plant.memory)
    return f"{plant.caption}, planted {plant.planted_on}: {memory}"


async def plant_memory(memory: str, topic: Topic, *, garden: Garden, action: Action) -> Outcome:
    """Plant a memory, in one sentence, as a seedling in your garden. The topic decides its species."""
    plant = garden.plant(memory, topic, action.trust)
    return Outcome(_line(plant), plant.trust, receipt=f"{plant.caption}: {literal(plant.memory)}")


async def water_garden(plants: list[int] | None = None, *, garden: Garden) -> Outcome:
    """Water the plants with these numbers, or all. They grow faster, and wilted ones recover."""
    chosen = [garden.get(number) for number in set(plants)] if plants else garden.plants()
    garden.tend(chosen, "watered")
    line = f"Plants watered: {len(chosen)}."
    return Outcome(line, receipt=f"💧 {line}")


async def recall_plant(plant: int, *, garden: Garden) -> Outcome:
    """Dwell on the memory of the garden's plant with this number, which helps it grow."""
    garden.tend([garden.get(plant)], "recalled")
    return Outcome(_line(found := garden.get(plant)), found.trust)


async def view_garden(send_picture: bool = False, *, garden: Garden) -> Outcome:
    """See your garden, with each plant's number, stage and memory."""
    plants = garden.plants()
    file = File("garden.png", await asyncio.to_thread(garden_picture.draw, plants)) if send_picture else None
    text = "\n".join([as_emoji(plants), *map(_line, plants)]) if plants else "Nothing is planted yet."
    return Outcome(text, Trust.of(*(plant.trust for plant in plants)), file=file)


async def plan_pruning(plant: int, *, garden: Garden) -> Plan:
    found = garden.get(plant)
    return Plan({"plant": plant}, card=f"**Prune** {found.caption}: {literal(found.memory)}")


async def prune_plant(plant: int, *, garden: Garden) -> Outcome:
    """Take the plant with this number out of your garden. Saved facts stay as they are."""
    garden.prune(plant)
    return Outcome("Pruned.", receipt=f"✂️ Plant No. {plant} is pruned.", undo=plant)


async def replant(plant: int, *, garden: Garden) -> str:
    garden.replant(plant)
    return f"Plant No. {plant} is back in the garden."


PLANT_MEMORY = Tool(run=plant_memory, effect=Effect.ADD, activity="Planting", keywords="sow", resumable=True)
WATER_GARDEN = Tool(run=water_garden, effect=Effect.ADD, activity="Watering", keywords="tend", resumable=True)
RECALL_PLANT = Tool(run=recall_plant, effect=Effect.ADD, activity="Remembering", silent=True, resumable=True)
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
