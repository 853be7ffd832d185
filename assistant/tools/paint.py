import asyncio
import re
from dataclasses import dataclass

from assistant.tool import Action, Effect, Outcome, Skill, Tool
from config import Settings
from services.core import Clock, Database, DaywardError, literal
from services.core.outbox import File
from services.paint import canvas
from services.paint.canvas import SIZE, Colour

ROUNDS = 30
MAX_TITLE_CHARACTERS = 100


@dataclass
class PaintTools:
    db: Database
    settings: Settings
    clock: Clock

    async def paint(
        self,
        background: Colour | None = None,
        lines: list[str] | None = None,
        first_row: int = 1,
        colour: Colour | None = None,
        rows: list[int] | None = None,
        columns: list[int] | None = None,
    ) -> Outcome:
        """Paint on a canvas of 16 x 16 pixels, counted from 1 at the top left, and end with finish_painting.
        `background` begins a new painting. `lines` are whole rows from `first_row` on, each naming 16
        colours, as in "sky*7 red red sky*7". `colour` fills where `rows` and `columns` cross; omit either for
        all."""
        if not (background or lines or colour):
            raise DaywardError("Give a background, lines or a colour.")
        every = range(1, SIZE + 1)
        with self.db.transaction():
            if background:
                canvas.start(self.db, background)
            if lines:
                canvas.set_rows(self.db, lines, first_row)
            if colour:
                canvas.fill(self.db, colour, rows or every, columns or every)
        return Outcome("Painted.")

    async def view_painting(self) -> Outcome:
        """Look at your canvas."""
        return Outcome(canvas.as_emoji(canvas.current(self.db)))

    async def finish_painting(self, title: str, *, action: Action) -> Outcome:
        """Give your painting a title, keep it, and send the owner the picture."""
        if not 0 < len(title := " ".join(title.split())) <= MAX_TITLE_CHARACTERS:
            raise DaywardError(f"Give it a title of up to {MAX_TITLE_CHARACTERS} characters.")
        words = "-".join(re.findall(r"\w+", title))[:50]
        name = f"{self.clock.local(action.at):%Y-%m-%d}-{words}-{action.key.partition(':')[2]}.png"
        file = File(name, await asyncio.to_thread(canvas.draw, canvas.current(self.db)))
        (gallery := self.settings.dayward_home / "paintings").mkdir(exist_ok=True)
        (gallery / name).write_bytes(file.data)
        return Outcome("The picture is sent.", receipt=f"🎨 **{literal(title)}**", file=file)

    def skill(self) -> Skill:
        tools = [
            Tool(
                self.paint,
                Effect.ADD,
                "Painting",
                keywords="draw sketch doodle illustrate art picture image color",
                silent=True,
                resumable=True,
                max_rounds=ROUNDS,
            ),
            Tool(self.view_painting, Effect.READ, "Looking at the canvas"),
            Tool(
                self.finish_painting, Effect.ADD, "Framing the painting", keywords="drawing", resumable=True
            ),
        ]
        return Skill("paint", tools, default="off")
