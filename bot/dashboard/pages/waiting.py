"""Cards that wait. For approvals the gate decides, so a second answer from anywhere does nothing."""

import json
import sqlite3
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from bot.core import Core
from bot.dashboard.chat import CHANNEL
from bot.dashboard.site import Here, Site
from bot.dashboard_part import CardKind, CardState
from services.core import DaywardError
from services.core.fingerprint import fingerprint

routes = APIRouter()

GONE = "This card is from before a restore, and does nothing."
OUTCOMES = {
    "counting": "It goes in a moment, unless you cancel it.",
    "running": "Approved. It is running…",
    "done": "Approved, and done.",
    "undone": "Done, and then undone.",
    "rejected": "Rejected. Nothing was done.",
    "expired": "Expired. Nothing was done.",
    "unknown": "It was cut short. Please check whether it happened.",
}
TONES = {"counting": "busy", "running": "busy", "done": "good", "failed": "bad", "unknown": "bad"}


def _ref(action: sqlite3.Row) -> str:
    return f"{action['id']}-{fingerprint(*(action[name] for name in ('turn', 'at', 'card', 'choices')))}"


def _action(app: Core, ref: str) -> sqlite3.Row | None:
    row = app.db.one("SELECT * FROM actions WHERE id = ?", ref.partition("-")[0])
    return row if row and _ref(row) == ref and row["channel"] in (app.outbox.channel, CHANNEL) else None


def approvals(app: Core) -> CardKind:
    def waiting() -> list[str]:
        query = "SELECT * FROM actions WHERE state = 'waiting' AND channel IN (?, ?) AND expires_at > ?"
        return list(map(_ref, app.db.all(query, app.outbox.channel, CHANNEL, app.clock.now().timestamp())))

    def under_way() -> list[str]:
        """Only what has a card. Other actions are over in a moment."""
        query = """SELECT * FROM actions WHERE state IN ('counting', 'running') AND channel IN (?, ?)
                   AND expires_at NOT NULL"""
        return list(map(_ref, app.db.all(query, app.outbox.channel, CHANNEL)))

    def find(ref: str) -> CardState | None:
        if not (row := _action(app, ref)):
            return None
        state = row["state"]
        if state == "waiting" and row["expires_at"] <= app.clock.now().timestamp():
            state = "expired"
        outcome = None if state == "waiting" else OUTCOMES.get(state, f"Failed: {row['result']}")
        if state == "rejected" and row["question"]:
            outcome = "Cancelled. Nothing was done."
        return CardState(dict(row), outcome, TONES.get(state, ""))

    return CardKind("approval", waiting, under_way, find)


def _card(site: Site, name: str) -> dict[str, object]:
    kind, _, ref = name.partition("-")
    state = (kind in site.card_kinds and site.card_kinds[kind].find(ref)) or CardState(None, GONE)
    return {"name": name, "kind": kind, "ref": ref, "version": fingerprint(name, *state), **state._asdict()}


@routes.get("/waiting")
def waiting(site: Here, shown: Annotated[tuple[str, ...], Query()] = ()) -> Response:
    """The cards that the page shows keep their places, answered or not, and new ones go below them."""
    under_way = [f"{kind.name}-{ref}" for kind in site.card_kinds.values() for ref in kind.under_way()]
    names = dict.fromkeys([*shown, *site.waiting(), *under_way])
    return site.page("waiting", cards=[_card(site, name) for name in names])


@routes.post("/approvals/{ref}/{verdict}", status_code=204)
async def decide(
    site: Here, ref: str, verdict: Literal["approve", "reject"], choice: int | None = None
) -> None:
    if not (row := _action(site.app, ref)):
        raise DaywardError(GONE)
    gate = (site.chat.channel if row["channel"] == CHANNEL else site.app.channel).gate
    if verdict == "reject":
        gate.reject(row["id"])
    elif choice in (range(len(json.loads(row["choices"]))) or [None]):
        await gate.approve(row["id"], choice)
    else:
        raise DaywardError("Choose one of the card's buttons.")
