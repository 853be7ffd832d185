"""The stream that keeps every page up to date."""

import asyncio
import json
import time
from collections.abc import AsyncIterator

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse

from bot.dashboard.site import Here, Site

routes = APIRouter()

LOOK_SECONDS = 0.2
BEAT_SECONDS = 5
"""A beat shows that the link holds. Pages then ask for what no event announces, such as an edited note."""


def _state(site: Site) -> dict[str, object]:
    app = site.app
    return {
        "events": app.db.value("SELECT max(id) FROM events"),
        "waiting": site.waiting(),
        "chat": [app.db.value("SELECT max(id) FROM dashboard_chat"), site.chat.revisions],
        "reply": site.chat.growing_reply,
        "status": [app.clock.today(), app.outages.current(), app.outbox.unsent(), app.scheduler.under_way()],
        "checks": [len(app.doctor.under_way), app.doctor.finished],
        "beat": time.monotonic() // BEAT_SECONDS,
    }


@routes.get("/live")
async def live(site: Here, request: Request) -> Response:
    """An event for each part of the state, at the start and whenever it changes, by any process."""

    async def changes() -> AsyncIterator[str]:
        told: dict[str, object] = {}
        while not site.closing and site.keys.admits(request.state.session):
            site.app.renewal.note_use()
            for name, value in _state(site).items():
                if name not in told or told[name] != value:
                    told[name] = value
                    # The page reads only these two. The others just tell it to ask again.
                    data = value if name in ("waiting", "reply") else None
                    shown = site.app.settings.redact(data) if isinstance(data, str) else data
                    yield f"event: {name}\ndata: {json.dumps(shown)}\n\n"
            await asyncio.sleep(LOOK_SECONDS)

    return StreamingResponse(changes(), media_type="text/event-stream")
