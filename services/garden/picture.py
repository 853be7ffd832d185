"""The garden as pixel art, with each plant's number."""

from services.core.pixels import as_png, enlarged
from services.garden.plants import HEIGHT, WIDTH, Plant

PLOT, ZOOM = 13, 8
SOIL = ("#5d4030", "#674836")
INK = {"g": "#7bc950", "s": "#4e9a3a", "w": "#b39659", "o": "#f5a623"}
"""By a sprite's letters. `P` is the colour of the species."""
SPRITES = {
    "seedling": ("gg...gg", ".gg.gg.", "...s...", "...s..."),
    "sprout": ("...P...", "..PPP..", "...s.gg", "gg.sgg.", ".ggs...", "...s...", "...s..."),
    "in bloom": (
        *("..PPP..", ".PPPPP.", "PPPoPPP", ".PPPPP.", "..PPP.."),
        *("...s.gg", "gg.sgg.", ".ggs...", "...s..."),
    ),
    "wilted": ("....ww.", "...w..w", "...w..P", "...w.PP", ".www...", "w..w..."),
}


def draw(plants: list[Plant]) -> bytes:
    from PIL import Image, ImageDraw

    picture = Image.new("RGB", (WIDTH * PLOT, HEIGHT * PLOT))
    pen = ImageDraw.Draw(picture)
    for plot in range(WIDTH * HEIGHT):
        left, top = _corner(plot)
        pen.rectangle((left, top, left + PLOT, top + PLOT), SOIL[sum(divmod(plot, WIDTH)) % 2])
    for plant in plants:
        (left, top), sprite = _corner(plant.plot), SPRITES[plant.stage]
        for y, line in enumerate(sprite, top + PLOT - 2 - len(sprite)):
            for x, letter in enumerate(line, left + 3):
                if letter != ".":
                    pen.point((x, y), INK.get(letter, plant.species.colour))
    picture = enlarged(picture, ZOOM)
    pen = ImageDraw.Draw(picture)
    for plant in plants:
        left, top = _corner(plant.plot)
        spot = ((left + PLOT) * ZOOM - 4, (top + PLOT) * ZOOM - 4)
        pen.text(spot, str(plant.id), "#f3e6d0", anchor="rs", font_size=24)
    return as_png(picture)


def _corner(plot: int) -> tuple[int, int]:
    return plot % WIDTH * PLOT, plot // WIDTH * PLOT
