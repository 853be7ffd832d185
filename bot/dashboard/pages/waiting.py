"""Approvals and drafts. The gate and the twin decide, so a second answer from anywhere does nothing."""

import json
import sqlite3
from typing import Annotated, Literal, NamedTuple

from fastapi import APIRouter, Form, Query, Response

from bot.dashboard.site import Here, Site
from services.core import DaywardError
from services.core.fingerprint import fingerprint

routes = APIRouter()

GONE = "This card is from before a restore, and does nothing."
OUTCOMES = {
    "running": "Approved. It is running…",
    "done": "Approved, and done.",
    "undone": "Done, and then undone.",
    "rejected": "Rejected. Nothing was done.",
    "expired": "Expired. Nothing was done.",
    "unknown": "It was cut short. Please check whether it happened.",
}


class Card(NamedTuple):
    kind: str
    ref: str
    about: object = None
    outcome: str | None = GONE
    """None while it waits."""
    failed: bool = False

    @property
    def name(self) -> str:
        return f"{self.kind}-{self.ref}"

    @property
    def version(self) -> str:
        return fingerprint(*self)


def _ref(action: sqlite3.Row) -> str:
    return f"{action['id']}-{fingerprint(*(action[name] for name in ('turn', 'at', 'card', 'choices')))}"


def _action(site: Site, ref: str) -> sqlite3.Row | None:
    row = site.app.db.one("SELECT * FROM actions WHERE id = ?", ref.partition("-")[0])
    return row if row and _ref(row) == ref and row["channel"] in site.gates else None


def _card(site: Site, name: str) -> Card:
    kind, _, ref = name.partition("-")
    if kind == "draft" and (draft := site.twin().find(ref)):
        return Card(kind, ref, draft, draft.outcome)
    if kind != "approval" or not (row := _action(site, ref)):
        return Card(kind, ref)
    state = row["state"]
    if state == "waiting" and row["expires_at"] <= site.app.clock.now().timestamp():
        state = "expired"
    outcome = None if state == "waiting" else OUTCOMES.get(state, row["result"])
    return Card(kind, ref, dict(row), outcome, state in ("failed", "unknown"))


@routes.get("/waiting")
def waiting(site: Here, shown: Annotated[tuple[str, ...], Query()] = ()) -> Response:
    """The cards that the page shows keep their places, answered or not, and new ones go below them."""
    approvals = (f"approval-{_ref(row)}" for row in site.approvals())
    names = dict.fromkeys([*shown, *approvals, *(f"draft-{draft.ref}" for draft in site.drafts())])
    return site.page("waiting", cards=[_card(site, name) for name in names])


@routes.post("/approvals/{ref}/{verdict}", status_code=204)
async def decide(
    site: Here, ref: str, verdict: Literal["approve", "reject"], choice: int | None = None
) -> None:
    if not (row := _action(site, ref)):
        raise DaywardError(GONE)
    gate = site.gates[row["channel"]]
    if verdict == "reject":
        gate.reject(row["id"])
    elif choice in (range(len(json.loads(row["choices"]))) or [None]):
        await gate.approve(row["id"], choice)
    else:
        raise DaywardError("Choose one of the card's buttons.")


@routes.post("/drafts/{ref}/{verdict}", status_code=204)
async def answer_draft(
    site: Here, ref: str, verdict: Literal["send", "reject"], text: Annotated[str, Form()] = ""
) -> None:
    """What is sent is the text in the page's box."""
    drafts = site.twin()
    if verdict == "reject":
        drafts.reject(ref)
    else:
        await drafts.edit(ref, text.replace("\r\n", "\n"))
