"""Draws a chart in a short-lived child process, so that matplotlib never weighs on the bot."""

import base64

from pydantic_core import to_jsonable_python

from services.charts.kinds import Chart
from services.local_models import Worker
from services.outbox import File


async def draw(chart: Chart) -> File:
    worker = Worker()
    try:
        # Years of days fill the pipe, which would hold the event loop until the child had started.
        await worker.call("os:getpid")
        kind, data = type(chart).__name__, to_jsonable_python(chart)
        encoded = await worker.call("services.charts.plots:encoded", kind, data)
    finally:
        worker.stop()
    return File("chart.png", base64.b64decode(encoded))
