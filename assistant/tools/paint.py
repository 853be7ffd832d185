import asyncio
import re

from assistant.tool import Action, Effect, Outcome, Tool
from config import Settings
from services.clock import Clock
from services.database import Database
from services.errors import DaywardError
from services.markdown import literal
from services.outbox import File
from services.play import canvas
from services.play.canvas import SIZE, Colour

ROUNDS = 30
LONGEST_TITLE = 100


async def start_painting(background: Colour = "white", *, db: Database) -> Outcome:
    """Begin a 16 x 16 pixel painting in place of the last. Go on with paint_rows or paint_cells, and end
    with finish_painting."""
    canvas.start(db, background)
    return Outcome(f"The canvas is {background}. The colours are {', '.join(canvas.PALETTE)}.")


async def paint_rows(rows: list[str], first_row: int = 1, *, db: Database) -> Outcome:
    """Paint whole rows of the canvas, or all 16. Each names its 16 colours, such as "sky*7 red red sky*7"."""
    canvas.set_rows(db, rows, first_row)
    return Outcome("Painted.")


async def paint_cells(
    colour: Colour, rows: list[int] | None = None, columns: list[int] | None = None, *, db: Database
) -> Outcome:
    """Colour the canvas where these rows and columns cross, from 1 at the top left. Omit either for all."""
    every = range(1, SIZE + 1)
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


START_PAINTING = Tool(
    run=start_painting,
    effect=Effect.ADD,
    activity="Setting up a canvas",
    keywords="draw sketch doodle illustrate art picture image",
    silent=True,
    resumable=True,
    max_rounds=ROUNDS,
)
PAINT_ROWS, PAINT_CELLS = (
    Tool(
        run=run,
        effect=Effect.ADD,
        activity="Painting",
        keywords="draw pixel color",
        silent=True,
        resumable=True,
        max_rounds=ROUNDS,
    )
    for run in (paint_rows, paint_cells)
)
VIEW_PAINTING = Tool(run=view_painting, effect=Effect.READ, activity="Looking at the canvas")
FINISH_PAINTING = Tool(
    run=finish_painting,
    effect=Effect.ADD,
    activity="Framing the painting",
    keywords="drawing",
    resumable=True,
)
