"""Replies that wait to go out in the owner's name, and the rooms that they come from."""

from typing import TYPE_CHECKING

from bot.command import Ask, Command, Tap
from services.core import Trust, literal
from services.core.outbox import Message

if TYPE_CHECKING:
    from services.twin.chat import WorkChat
    from services.twin.drafts import Draft, Drafts
    from services.twin.rules import RulesFile

MOST_CARDS = 10


def list_drafts(_: str, *, drafts: "Drafts") -> str | None:
    waiting = drafts.waiting()
    for draft in waiting[-MOST_CARDS:]:
        drafts.show(draft)
    if len(waiting) > MOST_CARDS:
        return f"The latest {MOST_CARDS} of {len(waiting)}. Decide on them, and /drafts shows the rest."
    return None if waiting else "No drafts are waiting."


def list_rooms(_: str, *, work_chat: "WorkChat", twin_rules: "RulesFile") -> Message:
    rules, lines = twin_rules.read(), []
    for room in work_chat.rooms():
        own = rules.room(room.id)
        states = {
            "encrypted, so unread": room.encrypted,
            "ignored": own.ignore,
            "sends by itself": own.auto_send,
        }
        notes = [f"{len(room.members) + 1} members", *filter(states.get, states), *own.share]
        people = [f"{name} {user}" for user, name in room.members.items() if len(room.members) <= 5]
        details = "\n".join(map(literal, [room.id, *people]))
        lines.append(f"**{literal(room.name)}**: {literal(', '.join(notes))}\n{details}")
    return Message("\n\n".join(lines) or "I know no work rooms yet.", trust=Trust.FOREIGN)


async def approve(shown: str, *, drafts: "Drafts") -> str | None:
    """The card shows a plain success."""
    report = _report(await drafts.approve(shown))
    return None if report == "Sent." else report


def reject(ref: str, *, drafts: "Drafts") -> None:
    drafts.reject(ref)


def _report(draft: "Draft") -> str:
    if not draft.outcome:
        return literal(f"{draft.reason} The draft is still waiting.")
    return "Sent." if draft.outcome == "Sent." else literal(f"{draft.outcome} The card shows what went.")


async def edit(ref: str, *, drafts: "Drafts", ask: Ask) -> str:
    drafts.still_waiting(ref)
    text = await ask("What should I send instead? /cancel keeps the draft.")
    # Asked once more, so that a diary entry typed minutes later cannot go to a colleague.
    while True:
        answer = await ask(
            f"Send this in your name? Or type it again.\n> {literal(text)}", ["Send", "Cancel"]
        )
        if answer.casefold() in ("send", "yes"):
            return _report(await drafts.edit(ref, text))
        if answer.casefold() in ("cancel", "no"):
            return "Nothing was sent. The draft is still waiting."
        text = answer


DRAFTS = Command(
    name="drafts",
    description="Work replies that wait for you",
    run=list_drafts,
    when=lambda settings: settings.matrix_url,
)
WORK_ROOMS = Command(
    name="work_rooms", description="Your work rooms and their ids", run=list_rooms, when=DRAFTS.when
)
DRAFT_APPROVE = Tap(action="draft_approve", run=approve, when=DRAFTS.when)
DRAFT_REJECT = Tap(action="draft_reject", run=reject, when=DRAFTS.when)
DRAFT_EDIT = Tap(action="draft_edit", run=edit, when=DRAFTS.when)
