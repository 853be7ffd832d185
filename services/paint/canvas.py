"""A 16 by 16 painting in named colours. It is stored after every stroke."""

import re
from collections.abc import Sequence
from typing import Literal

from services.core import Database, DaywardError
from services.core.pixels import as_png, enlarged

SIZE = 16
Colour = Literal[
    "red", "orange", "yellow", "green", "blue", "sky", "purple", "pink", "brown", "black", "grey", "white"
]
PALETTE = {
    "red": ("🟥", "#dd2e44"),
    "orange": ("🟧", "#f4900c"),
    "yellow": ("🟨", "#fdcb58"),
    "green": ("🟩", "#5c9e3f"),
    "blue": ("🟦", "#2f6fc4"),
    "sky": ("🩵", "#a5dcf5"),
    "purple": ("🟪", "#8e63c7"),
    "pink": ("🩷", "#f7a8c4"),
    "brown": ("🟫", "#8a5a3b"),
    "black": ("⬛", "#1f2226"),
    "grey": ("🩶", "#99a3ab"),
    "white": ("⬜", "#ffffff"),
}
_RUN = re.compile(r"([a-z]+)(?:\*(\d{1,2}))?")

type Grid = list[list[str]]


def start(db: Database, background: Colour) -> None:
    db.set_state("canvas", [[background] * SIZE] * SIZE)


def current(db: Database) -> Grid:
    grid: Grid | None = db.get_state("canvas")
    return grid or [["white"] * SIZE for _ in range(SIZE)]


def fill(db: Database, colour: Colour, rows: Sequence[int], columns: Sequence[int]) -> None:
    """Counted from 1."""
    _check(*rows, *columns)
    grid = current(db)
    for row in set(rows):
        for column in set(columns):
            grid[row - 1][column - 1] = colour
    db.set_state("canvas", grid)


def set_rows(db: Database, rows: Sequence[str], first: int) -> None:
    _check(first, *range(first, first + len(rows)))
    grid = current(db)
    for number, text in enumerate(rows, first):
        grid[number - 1] = _read_row(text, number)
    db.set_state("canvas", grid)


def as_emoji(grid: Grid) -> str:
    return "\n".join("".join(PALETTE[colour][0] for colour in row) for row in grid)


def draw(grid: Grid) -> bytes:
    from PIL import Image, ImageColor

    picture = Image.new("RGB", (SIZE, SIZE))
    picture.putdata([ImageColor.getrgb(PALETTE[colour][1]) for row in grid for colour in row])
    return as_png(enlarged(picture, 48))


def _check(*numbers: int) -> None:
    if not all(1 <= number <= SIZE for number in numbers):
        raise DaywardError(f"Rows and columns go from 1 to {SIZE}. Nothing was painted.")


def _read_row(text: str, number: int) -> list[str]:
    cells = []
    for word in re.sub(r"\s*\*\s*", "*", text.lower()).replace("gray", "grey").replace(",", " ").split():
        if not (run := _RUN.fullmatch(word)) or run[1] not in PALETTE:
            raise DaywardError(f"Row {number}: use only {', '.join(PALETTE)}. Nothing was painted.")
        cells += [run[1]] * int(run[2] or 1)
    if len(cells) != SIZE:
        raise DaywardError(f"Row {number} has {len(cells)} cells, not {SIZE}. Nothing was painted.")
    return cells
