"""The owner's view of their work chat, and writing in it as them."""

from dataclasses import dataclass
from typing import Literal

from assistant.tool import MAX_CHOICES, Action, Effect, Outcome, Plan, Skill, Tool
from config import Settings
from services.core import DaywardError, Trust, is_blank, literal, short_hash
from services.search.index import Index
from services.search.scope import Scope
from services.twin import matrix
from services.twin.chat import Room, WorkChat

MAX_LISTED = 20


def _label(room: Room) -> str:
    return f"{room.name} ({room.id}, {len(room.members) + 1} members)"


def _found(parts: list[str]) -> Outcome:
    return Outcome("\n\n".join(parts), Trust.FOREIGN) if parts else Outcome("Nothing was found.")


def _room(name: str, work_chat: WorkChat) -> Outcome:
    rooms = work_chat.find_rooms(name) if name.strip() else work_chat.rooms()
    if len(rooms) != 1:
        return _found([_label(room) for room in rooms[: 5 * MAX_LISTED]])
    [room] = rooms
    members = ", ".join(f"{name} <{user}>" for user, name in list(room.members.items())[:MAX_LISTED])
    locked = ["It is encrypted, so its messages cannot be read."] * room.encrypted
    lines = map(work_chat.line, work_chat.latest(MAX_LISTED, "room = ?", room.id))
    return _found([f"{_label(room)}: the owner, {members}", *locked, *lines])


def _colleague(name: str, work_chat: WorkChat) -> Outcome:
    rooms, wanted = work_chat.rooms(), name.strip().casefold()
    people = {
        user: shown
        for room in rooms
        for user, shown in room.members.items()
        if wanted in shown.casefold() or wanted in user.casefold()
    }
    parts = []
    for user, shown in list(people.items())[:MAX_CHOICES]:
        shared = {room.id: room for room in rooms if user in room.members}
        parts.append(f"{shown} <{user}> is in: {'; '.join(map(_label, list(shared.values())[:MAX_LISTED]))}")
        latest = work_chat.latest(MAX_LISTED // len(people), "sender = ?", user)
        parts += [f"In {said.room}: {work_chat.line(said)}" for said in latest]
    return _found(parts)


def _require_writable(room: Room) -> None:
    if room.encrypted:
        raise DaywardError("That room is encrypted, so I cannot write in it.")


KEYWORDS = "work chat matrix slack google colleague channel"


@dataclass
class TwinTools:
    index: Index
    work_chat: WorkChat
    settings: Settings

    async def search_work_chat(
        self, query: str = "", about: Literal["messages", "room", "colleague"] = "messages"
    ) -> Outcome:
        """Search the owner's work chat (Matrix, and Slack or Google Chat through it). messages: by words and
        meaning. room: its members and latest messages, by its name or id. colleague: a person's rooms and
        latest messages, by name or id. Without a query, lists the rooms."""
        if about == "room" or not query.strip():
            return _room(query, self.work_chat)
        if about == "colleague":
            return _colleague(query, self.work_chat)
        hits = await self.index.find(query, 10, Scope(kinds=("work_chat",)))
        messages = map(self.work_chat.get, dict.fromkeys(hit.key for hit in hits))
        return _found(
            [
                f"In {_label(room)}\n{self.work_chat.line(said)}"
                for said in messages
                if said and said.text and (room := self.work_chat.room(said.room))
            ]
        )

    async def address_work_message(self, room: str, text: str, thread: str | None = None) -> Plan:
        if is_blank(text) or len(text) > matrix.MAX_MESSAGE_CHARACTERS:
            raise DaywardError("There is no text to send." if is_blank(text) else matrix.TOO_LONG)
        rooms, place = self.work_chat.find_rooms(room), ""
        if thread:
            rooms = [each for each in rooms if self.work_chat.thread_of(each.id, thread)]
            if not rooms:
                raise DaywardError("That room has no such thread or message.")
            thread = self.work_chat.thread_of(rooms[0].id, thread)
            root = self.work_chat.get(thread or "")
            place = f", in the thread “{literal(root.text[:80])}”" if root else ", in a thread"
        arguments, quoted = {"text": text, "thread": thread or ""}, f"> {literal(text)}"
        if len(rooms) == 1:
            _require_writable(rooms[0])
            card = f"**Send as you to {literal(_label(rooms[0]))}**{place}\n{quoted}"
            return Plan(arguments | {"room": rooms[0].id}, card=card)
        if len(rooms) > MAX_CHOICES:
            raise DaywardError(f"That name fits {len(rooms)} rooms. Ask the owner for the full one.")
        choices = {f"{number}. {_label(each)}": {"room": each.id} for number, each in enumerate(rooms, 1)}
        listed = "\n".join(map(literal, choices))
        return Plan(arguments, card=f"**Send as you to which room?**\n{listed}\n\n{quoted}", choices=choices)

    async def send_work_message(self, room: str, text: str, thread: str, *, action: Action) -> Outcome:
        """Send a message as the owner in their work chat. `room` is a room's name or id, or a colleague's
        name for a direct chat. `thread` is the id of a thread or message to answer under."""
        # By id alone: another room may have taken this one's id as its name.
        if not (found := self.work_chat.room(room)):
            raise DaywardError("I no longer know that room.")
        _require_writable(found)
        transaction_id = f"dayward-tool-{short_hash(f'{action.key} {action.at}', 32)}"
        await matrix.send(self.settings, transaction_id, found.id, text, thread)
        return Outcome(
            "Sent.", Trust.FOREIGN, f"📤 Sent in your name to {literal(found.name)}\n> {literal(text)}"
        )

    def skill(self) -> Skill:
        tools = [
            Tool(
                self.search_work_chat, Effect.READ, "Searching work chat", keywords=f"{KEYWORDS} sender who"
            ),
            Tool(
                self.send_work_message,
                Effect.OUTWARD,
                "Writing in work chat",
                prepare=self.address_work_message,
                keywords=f"{KEYWORDS} tell reply post",
            ),
        ]
        return Skill("work_chat", tools)
