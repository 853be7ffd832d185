import asyncio
import re

from assistant.tool import Action, Effect, Outcome, Tool
from config import Settings
from services.core import Clock, Database, DaywardError, literal
from services.core.outbox import File
from services.paint import canvas
from services.paint.canvas import SIZE, Colour

ROUNDS = 30
LONGEST_TITLE = 100


async def paint(
    background: Colour | None = None,
    lines: list[str] | None = None,
    first_row: int = 1,
    colour: Colour | None = None,
    rows: list[int] | None = None,
    columns: list[int] | None = None,
    *,
    db: Database,
) -> Outcome:
    """Paint on a canvas of 16 x 16 pixels, counted from 1 at the top left, and end with finish_painting.
    `background` begins a new painting. `lines` are whole rows from `first_row` on, each naming 16 colours, as
    in "sky*7 red red sky*7". `colour` fills where `rows` and `columns` cross; omit either for all."""
    if not (background or lines or colour):
        raise DaywardError("Give a background, lines or a colour.")
    every = range(1, SIZE + 1)
    with db.transaction():
        if background:
            canvas.start(db, background)
        if lines:
            canvas.set_rows(db, lines, first_row)
        if colour:
            canvas.fill(db, colour, rows or every, columns or every)
    return Outcome("Painted.")


async def view_painting(*, db: Database) -> Outcome:
    """Look at your canvas."""
    return Outcome(canvas.as_emoji(canvas.current(db)))


async def finish_painting(
    title: str, *, db: Database, settings: Settings, clock: Clock, action: Action
) -> Outcome:
    """Give your painting a title, keep it, and send the owner the picture."""
    if not 0 < len(title := " ".join(title.split())) <= LONGEST_TITLE:
        raise DaywardError(f"Give it a title of up to {LONGEST_TITLE} characters.")
    words = "-".join(re.findall(r"\w+", title))[:50]
    name = f"{clock.local(action.at):%Y-%m-%d}-{words}-{action.key.partition(':')[2]}.png"
    file = File(name, await asyncio.to_thread(canvas.draw, canvas.current(db)))
    (gallery := settings.dayward_home / "paintings").mkdir(exist_ok=True)
    (gallery / name).write_bytes(file.data)
    return Outcome("The picture is sent.", receipt=f"🎨 **{literal(title)}**", file=file)


PAINT = Tool(
    run=paint,
    effect=Effect.ADD,
    activity="Painting",
    keywords="draw sketch doodle illustrate art picture image color",
    silent=True,
    resumable=True,
    max_rounds=ROUNDS,
)
VIEW_PAINTING = Tool(run=view_painting, effect=Effect.READ, activity="Looking at the canvas")
FINISH_PAINTING = Tool(
    run=finish_painting,
    effect=Effect.ADD,
    activity="Framing the painting",
    keywords="drawing",
    resumable=True,
)
