"""A garden with a plant for each memory. Growth is worked out from dates, so no job has to run for it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal, NamedTuple

from services.core import Clock, Database, DaywardError, Trust
from services.core.matching import statement_key
from services.memory.fact import MAX_STATEMENT_CHARACTERS, Topic

WIDTH, HEIGHT = 12, 8
SPROUT, BLOOM = 3, 10
"""The growth at which a stage begins. A day gives 1, and so does each kind of care, once a day."""
COMPANY = 0.5
"""What a day beside its own species adds."""
WILTS_AFTER = timedelta(days=7)


class Species(NamedTuple):
    name: str
    emoji: str
    colour: str


SPECIES: dict[Topic, Species] = {
    "health": Species("daisy", "🌼", "#ffffff"),
    "work": Species("sunflower", "🌻", "#ffc928"),
    "people": Species("rose", "🌹", "#e5364b"),
    "hobbies": Species("tulip", "🌷", "#ff7fb0"),
    "projects": Species("hyacinth", "🪻", "#a583f0"),
    "finance": Species("clover", "🍀", "#35d07f"),
    "tools": Species("cherry blossom", "🌸", "#ffd0dd"),
    "travel": Species("hibiscus", "🌺", "#ff7a3c"),
}


@dataclass(frozen=True)
class Plant:
    id: int
    plot: int
    memory: str
    species: Species
    planted_on: date
    trust: Trust
    growth: float
    wilted: bool

    @property
    def stage(self) -> str:
        grown = "seedling" if self.growth < SPROUT else "sprout" if self.growth < BLOOM else "in bloom"
        return "wilted" if self.wilted else grown

    @property
    def emoji(self) -> str:
        return {"seedling": "🌱", "sprout": "🌿", "wilted": "🥀"}.get(self.stage, self.species.emoji)

    @property
    def caption(self) -> str:
        return f"{self.emoji} No. {self.id}, {self.species.name}, {self.stage}"


class Garden:
    def __init__(self, db: Database, clock: Clock) -> None:
        self._db, self._clock = db, clock

    def plants(self) -> list[Plant]:
        rows = self._db.all("SELECT * FROM garden_plants WHERE plot IS NOT NULL ORDER BY id")
        care: defaultdict[int, Counter[date]] = defaultdict(Counter)
        for plant, day in self._db.all("SELECT plant, day FROM garden_care"):
            care[plant][date.fromisoformat(day)] += 1
        plants, today = [], self._clock.today()
        for row in rows:
            kin = (r for r in rows if r["topic"] == row["topic"] and _distance(r["plot"], row["plot"]) == 1)
            company = min((date.fromisoformat(other["planted_on"]) for other in kin), default=date.max)
            planted = date.fromisoformat(row["planted_on"])
            growth, wilted = _grow(planted, today, care[row["id"]], company)
            species, trust = SPECIES[row["topic"]], Trust(row["trust"])
            plants.append(
                Plant(row["id"], row["plot"], row["memory"], species, planted, trust, growth, wilted)
            )
        return plants

    def get(self, number: int) -> Plant:
        for plant in self.plants():
            if plant.id == number:
                return plant
        raise DaywardError(f"There is no plant No. {number}.")

    def plant(self, memory: str, topic: Topic, trust: Trust) -> Plant:
        """A memory that already has a plant keeps that one."""
        if not 0 < len(memory := " ".join(memory.split())) <= MAX_STATEMENT_CHARACTERS:
            raise DaywardError(f"Put the memory in 1 to {MAX_STATEMENT_CHARACTERS} characters.")
        with self._db.transaction():
            for plant in self.plants():
                if statement_key(plant.memory) == statement_key(memory):
                    return plant
            values = (self._free_plot(topic), memory, topic, str(self._clock.today()), trust)
            insert = "INSERT INTO garden_plants VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id"
            return self.get(self._db.value(insert, *values))

    def tend(self, plants: Iterable[Plant], kind: Literal["watered", "recalled"]) -> None:
        rows = [(plant.id, str(self._clock.today()), kind) for plant in plants]
        self._db.execute_many("INSERT OR IGNORE INTO garden_care VALUES (?, ?, ?)", rows)

    def prune(self, number: int) -> None:
        self._db.execute("UPDATE garden_plants SET plot = NULL WHERE id = ?", number)

    def replant(self, number: int) -> None:
        with self._db.transaction():
            if topic := self._db.value(
                "SELECT topic FROM garden_plants WHERE id = ? AND plot IS NULL", number
            ):
                self._db.execute(
                    "UPDATE garden_plants SET plot = ? WHERE id = ?", self._free_plot(topic), number
                )

    def _free_plot(self, topic: Topic) -> int:
        """Each species has a bed of its own to spread from, so that its plants come to stand together."""
        taken = {row[0] for row in self._db.all("SELECT plot FROM garden_plants")}
        if not (free := [plot for plot in range(WIDTH * HEIGHT) if plot not in taken]):
            raise DaywardError("The garden is full. Prune a plant first.")
        row, column = divmod(list(SPECIES).index(topic), 4)
        bed = (2 + 3 * row) * WIDTH + 1 + 3 * column
        return min(free, key=lambda plot: _distance(plot, bed))


def as_emoji(plants: list[Plant]) -> str:
    cells = {plant.plot: plant.emoji for plant in plants}
    return "\n".join("".join(cells.get(row * WIDTH + n, "🟫") for n in range(WIDTH)) for row in range(HEIGHT))


def _distance(one: int, other: int) -> int:
    return abs(one // WIDTH - other // WIDTH) + abs(one % WIDTH - other % WIDTH)


def _grow(planted: date, today: date, care: Counter[date], company: date) -> tuple[float, bool]:
    """Its growth, counted up to the bloom, and whether it is wilted. A wilted plant stands still."""
    growth, tended, day = float(care[planted]), planted, planted
    while day < today and growth < BLOOM:
        day += timedelta(days=1)
        tended = day if care[day] else tended
        if day - tended <= WILTS_AFTER:
            growth += 1 + care[day] + COMPANY * (day > company)
    return growth, today - max([planted, *care]) > WILTS_AFTER
