"""The stored copy of work chat. All of its text is foreign, the owner's own lines too."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from difflib import get_close_matches

from services.core import Clock, Database, DaywardError, ForeignTextError, exact_date, instant
from services.core.corpus import Corpus, Document
from services.core.tasks import Wakeup
from services.twin.matrix import MAX_MESSAGE_CHARACTERS

OWN_WORDS = ("owner", "edit")
"""The authors whose messages are examples of the owner's voice."""
MAX_JOINED = 10


@dataclass(frozen=True)
class Room:
    id: str
    title: str
    members: dict[str, str]
    """Display names by user id, without the owner's account."""
    encrypted: bool
    joined: bool

    @property
    def name(self) -> str:
        return self.title or ", ".join(sorted(self.members.values())[:3]) or self.id


@dataclass(frozen=True)
class WorkMessage:
    id: int
    event_id: str
    room: str
    thread: str
    sender: str
    sender_name: str
    text: str
    at: float
    mentions_owner: bool
    author: str
    waiting_since: float | None
    refers_to: str = ""
    """The event that it replies to, or else the members that it mentions, separated by spaces."""

    @property
    def audience(self) -> str:
        return f"{'voice' if self.author in OWN_WORDS else 'room'}:{self.room}"

    @property
    def by_owner(self) -> bool:
        return self.author != "other"


class WorkChat:
    def __init__(self, db: Database, clock: Clock) -> None:
        self._db, self._clock = db, clock
        self.wakeup = Wakeup()

    def rooms(self, condition: str = "joined", *values: object) -> list[Room]:
        rows = self._db.all(f"SELECT * FROM work_rooms WHERE {condition} ORDER BY title, id", *values)
        return [Room(**dict(row) | {"members": json.loads(row["members"])}) for row in rows]

    def room(self, room_id: str) -> Room | None:
        return next(iter(self.rooms("id = ?", room_id)), None)

    def save_room(self, room: Room) -> None:
        values = vars(room) | {"members": json.dumps(room.members)}
        self._db.execute("INSERT OR REPLACE INTO work_rooms VALUES (?, ?, ?, ?, ?)", *values.values())

    def find_rooms(self, name: str) -> list[Room]:
        """By id, or else all that the name fits: a room's title, or the person in a room without one."""
        rooms, wanted = self.rooms(), name.strip().casefold()
        if wanted.startswith("!"):  # so that no room can stand in for another by taking its id as a name
            rooms = [room for room in rooms if room.id == name.strip()]
        found = (
            [room for room in rooms if room.id == name.strip()]
            or [room for room in rooms if not room.title and name.strip() in room.members]
            or [room for room in rooms if room.name.casefold() == wanted]
            or [room for room in rooms if wanted and wanted in room.name.casefold()]
        )
        if not found:
            if near := get_close_matches(name, [room.name for room in rooms]):
                raise ForeignTextError(f"No work room has that name. Near it: {near}.")
            raise DaywardError("No work room has that name.")
        return found

    def add(self, said: WorkMessage) -> None:
        self._db.execute(
            f"INSERT INTO work_messages VALUES (NULL{', ?' * 11})", *list(vars(said).values())[1:]
        )

    def get(self, event_id: str) -> WorkMessage | None:
        return next(iter(self._select("event_id = ?", event_id)), None)

    def latest(self, limit: int, condition: str, *values: object) -> list[WorkMessage]:
        """Oldest first, without deleted ones."""
        return self._select(f"text != '' AND {condition} ORDER BY id DESC LIMIT ?", *values, limit)[::-1]

    def rewrite(self, event_id: str, text: str) -> None:
        """An empty text deletes the message, for good."""
        self._db.execute(
            "UPDATE work_messages SET text = ? WHERE event_id = ? AND text != ''", text, event_id
        )

    def erase_from_log(self, deleted: list[WorkMessage]) -> None:
        """The twin's turns on these messages: what it read, and what models wrote about it."""
        query = """WITH gone AS (SELECT value ->> 0 AS id, value ->> 1 AS text FROM json_each(?))
                   DELETE FROM events WHERE detail ->> 'turn' IN (
                       SELECT 'twin:' || id FROM gone UNION SELECT detail ->> 'turn'
                       FROM events, json_each(detail, '$.events') WHERE value IN (SELECT id FROM gone)
                   ) OR kind = 'work_chat' AND detail ->> 'turn' IS NULL
                   AND EXISTS (SELECT 1 FROM gone WHERE text != '' AND instr(detail ->> 'text', text))"""
        self._db.execute(query, json.dumps([[said.event_id, said.text[:200]] for said in deleted]))

    def delete_rooms(self, room_ids: list[str]) -> list[WorkMessage]:
        query = "DELETE FROM work_messages WHERE room IN (SELECT value FROM json_each(?)) RETURNING *"
        return [WorkMessage(*row) for row in self._db.all(query, json.dumps(room_ids))]

    def thread_of(self, room_id: str, event_id: str) -> str | None:
        """The thread that this message is in, or would begin. None if the room has no such message."""
        found = self._select("room = ?1 AND (event_id = ?2 OR thread = ?2) LIMIT 1", room_id, event_id)
        return (found[0].thread or event_id) if found else None

    def owner_wrote_in(self, room_id: str, thread: str | None = None) -> bool:
        within = "author IN ('owner', 'edit', 'draft', 'tool') AND room = ?1"
        if thread is None:
            return bool(self._select(f"{within} LIMIT 1", room_id))
        return bool(self._select(f"{within} AND (thread = ?2 OR event_id = ?2) LIMIT 1", room_id, thread))

    def is_answered(self, room_id: str, thread: str, events: tuple[str, ...], in_group: bool) -> bool:
        """Whether the owner has written since these messages, beside them or in a thread under one.

        Outside a group's threads many talks run at once, so there it takes a reply or a mention.
        """
        later = """room = ? AND author IN ('owner', 'tool') AND thread IN (SELECT value FROM json_each(?))
                   AND id > (SELECT id FROM work_messages WHERE event_id = ?)"""
        about = {*events, *(said.sender for said in map(self.get, events) if said)}
        return any(
            not in_group or said.thread or about.intersection(said.refers_to.split())
            for said in self._select(later, room_id, json.dumps([thread, *events]), events[-1])
        )

    def text_of(self, events: tuple[str, ...]) -> str:
        """These messages as one, as they stand now. Empty if all are deleted."""
        texts = (said.text for said in map(self.get, events) if said and said.text)
        return "\n".join(texts)[:MAX_MESSAGE_CHARACTERS]

    def reopen(self, events: tuple[str, ...]) -> None:
        now = self._clock.now().timestamp()
        self._db.execute_many(
            "UPDATE work_messages SET waiting_since = ? WHERE event_id = ?", [(now, each) for each in events]
        )

    def next_settled(self, seconds: float) -> list[WorkMessage] | float | None:
        """The oldest run of one sender's messages that has come to rest, or else how long until one has."""
        now, rests = self._clock.now().timestamp(), []
        for (first_id,) in self._db.all(
            """SELECT min(id) FROM work_messages INDEXED BY work_messages_waiting
               WHERE waiting_since IS NOT NULL GROUP BY room, thread, sender ORDER BY 1"""
        ):
            [first] = run = self._select("id = ?", first_id)
            following = "room = ? AND thread = ? AND id > ? ORDER BY id LIMIT ?"
            for said in self._select(following, first.room, first.thread, first.id, 3 * MAX_JOINED):
                if said.by_owner or said.at - run[-1].at > seconds or len(run) == MAX_JOINED:
                    break
                if said.sender == first.sender and said.waiting_since is not None:
                    run.append(said)
            rest = (run[-1].waiting_since or 0) + seconds - now
            if not 0 < rest <= seconds:  # a clock that was set back holds nothing up
                return run
            rests.append(rest)
        return min(rests, default=None)

    def mark_done(self, run: list[WorkMessage]) -> None:
        self._db.execute_many(
            "UPDATE work_messages SET waiting_since = NULL WHERE id = ?", [(said.id,) for said in run]
        )

    def line(self, said: WorkMessage) -> str:
        """For the owner's own assistant."""
        thread = f" (thread {said.thread})" if said.thread else f" (message {said.event_id})"
        speaker = "The owner" if said.by_owner else f"{said.sender_name} <{said.sender}>"
        sent = exact_date(self._clock.local(instant(said.at)), short=True)
        return f"{sent} {speaker}{thread}: {said.text[:1000]}"

    def _select(self, condition: str, *values: object) -> list[WorkMessage]:
        rows = self._db.all(f"SELECT * FROM work_messages WHERE {condition}", *values)
        return [WorkMessage(*row) for row in rows]


def twin_corpus(work_chat: WorkChat, clock: Clock) -> Corpus:
    def documents(keys: Collection[str] | None) -> Iterator[Document]:
        among = "event_id IN (SELECT value FROM json_each(?))"
        wanted = ("1",) if keys is None else (among, json.dumps(list(keys)))
        for said in work_chat.latest(-1, *wanted):
            names = () if said.by_owner else (said.sender_name,)
            day = clock.local(instant(said.at)).date()
            yield Document(said.event_id, said.text, day=day, names=names, audience=said.audience)

    return Corpus(kind="work_chat", documents=documents)
