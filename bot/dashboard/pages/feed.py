"""The first page, and the stream that keeps every page up to date."""

import asyncio
import json
import sqlite3
from collections.abc import AsyncIterator
from typing import Literal, NamedTuple

from fastapi import APIRouter, Request, Response
from fastapi.responses import StreamingResponse

from bot.dashboard.site import Here, Site

routes = APIRouter()

SHOWN_EVENTS = 40
LOOK_SECONDS = 0.2
FILTERS = {
    # Jobs that run every hour or more often would drown the rest.
    "all": """kind != 'job' OR detail ->> 'failed' OR detail ->> 'by_hand'
              OR detail ->> 'name' NOT IN (SELECT name FROM jobs WHERE cron LIKE '% * % % %')""",
    "assistant": "kind IN ('model', 'tool', 'action')",
    "jobs": "kind = 'job'",
    "work": "kind NOT IN ('model', 'tool', 'action', 'job')",
}


class FeedItem(NamedTuple):
    at: float
    kind: str
    title: str
    text: str = ""
    failed: bool = False


def _spoken(name: object) -> str:
    return str(name).replace("_", " ").capitalize()


def _listed(details: dict[str, object]) -> str:
    shown = {name: value for name, value in details.items() if value and name not in ("turn", "events")}
    return " · ".join(f"{name.replace('_', ' ')}: {value}" for name, value in shown.items())


def _entry(site: Site, row: sqlite3.Row) -> FeedItem:
    at, kind, detail = row["at"], row["kind"], json.loads(row["detail"])
    match kind:
        case "job":
            return FeedItem(at, kind, _spoken(detail["name"]), detail["result"], detail["failed"])
        case "model":
            return FeedItem(
                at, kind, f"{detail['tokens']:,} tokens in {detail['seconds']:.1f} s", detail["output"]
            )
        case "tool":
            return FeedItem(at, kind, _spoken(detail["name"]), detail["arguments"])
        case "action":
            tool = site.app.db.value("SELECT tool FROM actions WHERE id = ?", detail["id"]) or "action"
            return FeedItem(
                at, kind, f"{_spoken(tool)}: {detail['state']}", failed=detail["state"] == "failed"
            )
    title = detail.pop("title", None) or detail.pop("name", None) or _spoken(kind)
    return FeedItem(at, kind, str(title), _listed(detail))


@routes.get("/")
def feed(site: Here, show: Literal["all", "assistant", "jobs", "work"] = "all") -> Response:
    app = site.app
    rows = app.db.all(f"SELECT * FROM events WHERE {FILTERS[show]} ORDER BY id DESC LIMIT ?", SHOWN_EVENTS)
    return site.page(
        "today",
        today=app.clock.today(),
        outages=app.outages.current(),
        entries=[_entry(site, row) for row in rows],
        filters=FILTERS,
        show=show,
    )


def _state(site: Site) -> dict[str, object]:
    db = site.app.db
    return {
        "events": db.value("SELECT max(id) FROM events"),
        "waiting": site.waiting(),
        "chat": [db.value("SELECT max(id) FROM dashboard_chat"), site.chat.revisions],
        "reply": site.chat.growing_reply,
    }


@routes.get("/live")
async def live(site: Here, request: Request) -> Response:
    """An event for each part of the state, at the start and whenever it changes, by any process."""

    async def changes() -> AsyncIterator[str]:
        told: dict[str, object] = {}
        while not site.closing and site.keys.admits(request.state.session):
            for name, value in _state(site).items():
                if name not in told or told[name] != value:
                    told[name] = value
                    shown = site.app.settings.redact(value) if isinstance(value, str) else value
                    yield f"event: {name}\ndata: {json.dumps(shown)}\n\n"
            await asyncio.sleep(LOOK_SECONDS)

    return StreamingResponse(changes(), media_type="text/event-stream")
