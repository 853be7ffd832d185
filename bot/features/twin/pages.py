"""Drafts on the dashboard's Waiting page."""

from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Form

from bot.dashboard_part import CardKind, CardState, DashboardPart
from services.twin.drafts import ReplyDrafts


def twin_pages(drafts: ReplyDrafts) -> DashboardPart:
    routes = APIRouter()

    @routes.post("/drafts/{ref}/{verdict}", status_code=204)
    async def answer_draft(
        ref: str, verdict: Literal["send", "reject"], text: Annotated[str, Form()] = ""
    ) -> None:
        """What is sent is the text in the page's box."""
        if verdict == "reject":
            drafts.reject(ref)
        else:
            await drafts.edit(ref, text.replace("\r\n", "\n"))

    def find(ref: str) -> CardState | None:
        return CardState(draft, draft.outcome) if (draft := drafts.find(ref)) else None

    cards = CardKind("draft", lambda: [draft.ref for draft in drafts.waiting()], find)
    return DashboardPart(Path(__file__).parent, [routes], cards=[cards])
