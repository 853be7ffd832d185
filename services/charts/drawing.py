"""Draws a chart in a short-lived child process, so that matplotlib never weighs on the bot."""

import logging

from services.charts.child import png
from services.charts.kinds import Chart
from services.core.child import in_child
from services.core.outbox import File


async def draw(chart: Chart) -> File:
    return File("chart.png", await in_child(png, chart))


async def try_to_draw(chart: Chart) -> File | None:
    """For a message that is worth having without its chart."""
    try:
        return await draw(chart)
    except Exception:
        logging.getLogger(__name__).exception("A message goes without its chart")
        return None
