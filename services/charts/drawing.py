"""Draws charts in a child process, so that matplotlib never weighs on the bot."""

import logging
from collections.abc import Callable

from services.charts import child
from services.charts.kinds import Chart
from services.core.child import Worker
from services.core.outbox import File
from services.core.tasks import spawn


class ChartDrawer:
    """Its child stays until it is idle, as loading matplotlib takes longer than drawing."""

    def __init__(self, idle_seconds: float) -> None:
        self._worker, self._idle_seconds = Worker(), idle_seconds

    def warm_up(self) -> None:
        """Have matplotlib load on another core, while a chart's figures are worked out."""
        if not self._worker.is_started:
            spawn(self._call(child.load))

    async def draw(self, chart: Chart) -> File:
        return File("chart.png", await self._call(child.png, chart))

    async def try_to_draw(self, chart: Chart) -> File | None:
        """For a message that is worth having without its chart."""
        try:
            return await self.draw(chart)
        except Exception:
            logging.getLogger(__name__).exception("A message goes without its chart")
            return None

    async def _call[*A, R](self, function: Callable[[*A], R], *arguments: *A) -> R:
        async with self._worker.reserved(self._idle_seconds):
            return await self._worker.call(function, *arguments)
