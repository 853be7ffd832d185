"""The first page, and its feed: the event log in plain words."""

import json
import re
import sqlite3
from contextlib import suppress
from typing import Any, Literal

from fastapi import APIRouter, Response
from pydantic_core import from_json

from bot.dashboard.site import Here, Site, TaggedPage
from bot.dashboard_part import FeedItem
from bot.telegram.markdown import lay_out
from services.core import DaywardError

routes = APIRouter()

type Filter = Literal["all", "assistant", "jobs", "work"]

SHOWN_EVENTS = 40
FILTERS = {
    # Jobs that run every hour or more often would drown the rest.
    "all": """kind != 'job' OR detail ->> 'failed' OR detail ->> 'by_hand'
              OR detail ->> 'name' NOT IN (SELECT name FROM jobs WHERE cron LIKE '% * % % %')""",
    "assistant": "kind IN ('model', 'tool', 'action')",
    "jobs": "kind = 'job'",
    "work": "kind NOT IN ('model', 'tool', 'action', 'job')",
}
ACTION_STATES = {
    "waiting": "It asked for your approval.",
    "counting": "It began its countdown.",
    "running": "It was started.",
    "done": "It was done.",
    "failed": "It failed.",
    "rejected": "You said no.",
    "expired": "It expired unanswered.",
    "undone": "You undid it.",
    "unknown": "It was cut short, and may or may not have happened.",
}
INTERNAL_DETAILS = ("id", "run", "turn", "events")
_JSON_START = re.compile(r'(?:```\w*\s*)?((?:\[\s*)?\{\s*(?:["}]|$)|^\[\s*["\]])')


def _spoken(name: object) -> str:
    return str(name).replace("_", " ").capitalize()


def in_words(value: object, between: str = " · ") -> str:
    """Any value, also text that ends in JSON, which the log may have cut short."""
    match value:
        case dict():
            named = ((name, in_words(each, ", ")) for name, each in value.items())
            return between.join(f"{_spoken(name)}: {words}" for name, words in named if words)
        case list():
            parts = filter(None, (in_words(each, ", ") for each in value))
            return ("; " if any(isinstance(each, dict) for each in value) else ", ").join(parts)
        case bool():
            return "yes" if value else "no"
        case str() if start := _JSON_START.search(value):
            with suppress(ValueError):
                data = from_json(value[start.start(1) :], allow_partial="trailing-strings")
                return f"{value[: start.start()].strip()} {in_words(data, between)}".strip()
    return "" if value is None else str(value)


def _activity(site: Site, tool: str) -> str:
    known = site.app.channel.gate.tools.get(tool)
    return known.activity if known else _spoken(tool)


def _job_title(site: Site, name: str) -> str:
    try:
        return site.app.scheduler.job(name).title
    except DaywardError:  # It has been switched off since.
        return _spoken(name)


def _item(site: Site, kind: str, detail: dict[str, Any]) -> FeedItem:
    match kind:
        case "job":
            result = f"Failed: {detail['result']}" if detail["failed"] else detail["result"]
            return FeedItem(_job_title(site, detail["name"]), result, detail["failed"])
        case "model":
            cost = f"{detail['tokens']:,} tokens in {detail['seconds']:.1f} s"
            title = f"{_spoken(detail['purpose'])}: {cost}" if "purpose" in detail else cost
            return FeedItem(title, lay_out(in_words(detail["output"])).text)
        case "tool":
            return FeedItem(_activity(site, detail["name"]), in_words(detail["arguments"]))
        case "action":
            tool = site.app.db.value("SELECT tool FROM actions WHERE id = ?", detail["id"]) or "an action"
            state = detail["state"]
            return FeedItem(_activity(site, tool), ACTION_STATES[state], state in ("failed", "unknown"))
    if word := next((part.feed[kind] for part in site.parts if kind in part.feed), None):
        return word(detail)
    title = detail.pop("title", None) or detail.pop("name", None) or _spoken(kind)
    shown = {name: value for name, value in detail.items() if name not in INTERNAL_DETAILS}
    return FeedItem(str(title), in_words(shown), detail.get("outcome") == "failed")


def _entries(site: Site, show: Filter) -> list[tuple[sqlite3.Row, FeedItem]]:
    query = f"SELECT * FROM events WHERE {FILTERS[show]} ORDER BY id DESC LIMIT ?"
    rows = site.app.db.all(query, SHOWN_EVENTS)
    return [(row, _item(site, row["kind"], json.loads(row["detail"]))) for row in rows]


@routes.get("/")
def today(site: Here, show: Filter = "all") -> Response:
    app = site.app
    return site.page(
        "today",
        today=app.clock.today(),
        outages=app.outages.current(),
        unsent=app.outbox.unsent(),
        entries=_entries(site, show),
        filters=FILTERS,
        show=show,
    )


@routes.get("/feed")
def feed(site: Here, show: Filter = "all") -> Response:
    """By itself, as it changes far more often than the figures above it."""
    return TaggedPage(site.view.render("feed", entries=_entries(site, show), show=show))
