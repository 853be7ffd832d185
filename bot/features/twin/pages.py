"""Drafts on the dashboard's Waiting page."""

from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form

from bot.dashboard_part import CardKind, CardState, DashboardPart, FeedItem
from services.twin.drafts import EARLIER_TEXT_WENT, FAILED, ReplyDraft, ReplyDrafts

RULINGS = {
    "skip": "Left unanswered.",
    "draft": "A reply was drafted.",
    "reply": "A reply was written, to go by itself.",
}
STATES = {
    "waiting": "It waits for your answer.",
    "sending": "Sending began.",
    "sent": "It was sent.",
    "rejected": "You rejected it.",
    "withdrawn": "It was withdrawn.",
}


def _tone(draft: ReplyDraft) -> str:
    if draft.result == EARLIER_TEXT_WENT:
        return "warn"
    return {"sending": "busy", "sent": "good"}.get(draft.state, "warn" if draft.in_doubt else "")


def _message_item(detail: dict[str, Any]) -> FeedItem:
    sender, room = detail.get("sender", "A message"), detail.get("room", "")
    said = f"“{detail['text']}”" if detail.get("text") else ""
    ruling = RULINGS.get(detail.get("action", ""), "")
    title = sender if room in ("", sender) else f"{sender} in {room}"
    return FeedItem(title, " ".join(filter(None, [said, ruling, detail.get("reason")])))


def _draft_item(detail: dict[str, Any]) -> FeedItem:
    failed = detail["state"] == "waiting" and detail.get("failed", False)
    return FeedItem("A reply in your name", FAILED if failed else STATES[detail["state"]], failed)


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
        return CardState(draft, draft.outcome, _tone(draft)) if (draft := drafts.find(ref)) else None

    cards = CardKind(
        "draft",
        lambda: [draft.ref for draft in drafts.waiting()],
        lambda: [draft.ref for draft in drafts.sending()],
        find,
    )
    return DashboardPart(
        Path(__file__).parent,
        [routes],
        cards=[cards],
        feed={"work_chat": _message_item, "draft": _draft_item},
    )
