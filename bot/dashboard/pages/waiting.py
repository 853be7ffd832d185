"""Approvals and drafts. The gate and the twin decide, so a second answer from anywhere does nothing."""

import json
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response

from bot.dashboard.site import Here
from services.errors import DaywardError
from services.markdown import literal

routes = APIRouter()


@routes.get("/waiting")
def waiting(site: Here) -> Response:
    return site.page("waiting", approvals=site.approvals(), drafts=site.drafts())


@routes.post("/approvals/{action_id}/{verdict}")
async def decide(
    site: Here, action_id: int, verdict: Literal["approve", "reject"], choice: int | None = None
) -> Response:
    query = "SELECT channel, choices, state, result FROM actions WHERE id = ?"
    row = site.app.db.one(query, action_id)
    if not row or not (gate := site.gates.get(row["channel"])):
        raise DaywardError("This button is too old to use.")
    if verdict == "reject":
        gate.reject(action_id)
        return site.notice("Rejected. Nothing was done.")
    if choice not in (range(len(json.loads(row["choices"]))) or [None]):
        raise DaywardError("Choose one of the card's buttons.")
    await gate.approve(action_id, choice)
    after = site.app.db.all(query, action_id)[0]
    if after["state"] != "done":
        raise DaywardError(after["result"])
    return site.notice("Approved, and done.")


@routes.post("/drafts/{draft_id}/{verdict}")
async def answer_draft(
    site: Here,
    draft_id: int,
    verdict: Literal["approve", "edit", "reject"],
    text: Annotated[str, Form()] = "",
) -> Response:
    drafts = site.app.drafts
    if verdict == "edit":
        return site.notice(literal(await drafts.edit(draft_id, text.replace("\r\n", "\n"))))
    return site.notice(literal(await (drafts.approve if verdict == "approve" else drafts.reject)(draft_id)))
