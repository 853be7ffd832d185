"""Copies work chat from the homeserver. Its place in the stream moves on only once all is stored."""

import asyncio
import json
import re
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from itertools import batched
from typing import Any

from services.core import Clock, Database, DaywardError, Trust, Unavailable, instant, literal, shorten
from services.core.credentials import mask
from services.core.outbox import Message, Outbox, Urgency
from services.core.wording import describe_moment
from services.search.index import Index
from services.twin.chat import Room, WorkChat, WorkMessage
from services.twin.drafts import ReplyDrafts
from services.twin.matrix import answer
from services.twin.rules import Rules, RulesFile

HISTORY = 500
"""How many earlier events are read in a room that is new to us."""
PAGE = 100
CLOCK_SKEW_SECONDS = 300
MAX_NAME_CHARACTERS = 80
STATE = ["m.room.member", "m.room.name", "m.room.encryption"]
SEND_STATUS = "com.beeper.message_send_status"
BRIDGE_ERROR = "de.nasnotfound.bridge_error"
CONTENT = ["m.room.message", "m.room.redaction", SEND_STATUS, BRIDGE_ERROR]
NOTHING: dict[str, Any] = {"not_types": ["*"]}
FILTER = {
    "presence": NOTHING,
    "account_data": NOTHING,
    "room": {
        "state": {"types": STATE, "lazy_load_members": True},
        "timeline": {"types": STATE + CONTENT, "limit": 5},
        "ephemeral": NOTHING,
        "account_data": NOTHING,
    },
}
QUOTED_ORIGINAL = re.compile(r"\A> (?:\* )?<@.*\n(?:>.*\n)*\n")
NOT_BRIDGED = re.compile(r"your message (?:was not|may not have been) bridged", re.I)

type Event = dict[str, Any]


def _text(value: Any, *keys: str) -> str:
    """The text at that place in an event, whose sender may have put anything there."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def _name(text: str) -> str:
    return " ".join(text.split())[:MAX_NAME_CHARACTERS]


def _body(content: Any) -> str:
    body, kind = QUOTED_ORIGINAL.sub("", _text(content, "body")).strip(), _text(content, "msgtype")
    return body if kind in ("m.text", "m.notice", "m.emote", "") else f"[{kind.removeprefix('m.')}: {body}]"


def _replied_to(content: Any) -> str:
    return _text(content, "m.relates_to", "m.in_reply_to", "event_id")


def _is_failure_notice(content: Any) -> bool:
    """Some bridges send theirs as an ordinary message, behind a warning sign."""
    body = _body(content)
    return bool(NOT_BRIDGED.search(body)) and (_text(content, "msgtype") == "m.notice" or body[0] == "⚠")


def _is_failure_status(event: Event) -> bool:
    content = event.get("content")
    if event.get("type") != SEND_STATUS or not isinstance(content, dict):
        return event.get("type") == BRIDGE_ERROR
    if status := _text(content, "status"):
        return status.startswith("FAIL")
    return content.get("success") is False and not content.get("still_working")


class WorkChatListener:
    def __init__(
        self,
        db: Database,
        clock: Clock,
        outbox: Outbox,
        index: Index,
        work_chat: WorkChat,
        drafts: ReplyDrafts,
        twin_rules: RulesFile,
        erase_from_workflows: Callable[[list[str]], None],
    ) -> None:
        self._erase_from_workflows = erase_from_workflows
        self._db, self._clock, self._outbox = db, clock, outbox
        self._index, self._chat, self._drafts, self._rules = index, work_chat, drafts, twin_rules
        self._account = ""
        self._applied: Rules | None = None

    async def poll(self, client: Any, seconds: float) -> bool:
        """Store what is new, waiting this long for any. False while the rules are wrong."""
        if not self._rules.usable():
            return False
        self._account = self._account or (await answer(client.whoami())).user_id
        key, now = f"matrix:{self._account}", self._clock.now().timestamp()
        if not (place := self._db.get_state(key)):
            self._db.set_state(key, place := {"token": None, "began": now, "read_at": now})
        client.next_batch = ""  # it would go on from a reply that we could not store
        # The very first reply is slow to make. Staying "offline" keeps the owner's push alerts coming.
        wait = max(1, round(1000 * seconds)) if place["token"] else 120_000
        news = await answer(client.sync(wait, FILTER, place["token"], set_presence="offline"))
        if not (rules := self._rules.usable()):
            return False
        self._apply(rules)
        now, unreadable = self._clock.now().timestamp(), []
        try:
            for room_id, update in (news.rooms.leave | news.rooms.join).items():
                known, joined = self._chat.room(room_id), room_id in news.rooms.join
                room = await self._read_room(client, room_id, update, joined, place, rules)
                if room.encrypted and not (known and known.encrypted) and not rules.room(room_id).ignore:
                    unreadable.append(room.name)
        finally:
            self._report_encrypted(unreadable)
        self._db.set_state(key, place | {"token": news.next_batch, "read_at": now})
        self._chat.wakeup.notify()
        return True

    async def _read_room(
        self, client: Any, room_id: str, update: Any, joined: bool, place: dict[str, Any], rules: Rules
    ) -> Room:
        known = self._chat.room(room_id)
        is_new = not (known and known.joined and place["token"])
        # What a room held before we knew it is history, which nobody is waiting to have answered.
        live_from = max(place["began"], place["read_at"] - CLOCK_SKEW_SECONDS if is_new else 0)
        room = replace(known or Room(room_id, "", {}, False, joined), joined=joined)
        timeline = [event.source for event in update.timeline.events]
        for event in [event.source for event in update.state] + timeline:
            if event.get("state_key") == "" and event.get("type") == "m.room.name":
                room = replace(room, title=_name(_text(event, "content", "name")))
            elif event.get("state_key") == "" and event.get("type") == "m.room.encryption":
                room = replace(room, encrypted=True)
        has_gap = update.timeline.limited or is_new
        if joined and (has_gap or any(event.get("type") == "m.room.member" for event in timeline)):
            members = (await answer(client.joined_members(room_id))).members
            names = {each.user_id: _name(_text(each.display_name)) or each.user_id for each in members}
            names.pop(self._account, None)
            room = replace(room, members=names)
        if rules.room(room_id).ignore:
            timeline = []
        elif has_gap and (start := update.timeline.prev_batch):
            try:
                end = None if is_new else place["token"]
                timeline = await self._page_back(client, room_id, start, end, live_from) + timeline
            except DaywardError as error:
                if joined or isinstance(error, Unavailable):
                    raise
        self._chat.save_room(room)
        for events in batched(timeline, PAGE, strict=False):
            with self._db.transaction():
                changed = [self._store(room, event, rules, live_from) for event in events]
                self._withdraw_overtaken(room)
            if keys := list(filter(None, changed)):
                self._index.changed("work_chat", *keys)
            await asyncio.sleep(0)
        if not joined or room.encrypted:
            why = "the room is now encrypted" if joined else "you have left the room"
            self._drafts.withdraw(self._drafts.open_in(room_id), why)
        return room

    async def _page_back(
        self, client: Any, room_id: str, start: str, end: str | None, live_from: float
    ) -> list[Event]:
        """Oldest first: the whole gap up to `end`, or without one, all that is live and some history."""
        events: list[Event] = []
        while start:
            page = await answer(
                client.room_messages(room_id, start, end, limit=PAGE, message_filter={"types": CONTENT})
            )
            events += [event.source for event in page.chunk]
            has_history = not end and len(events) >= HISTORY
            if has_history and events[-1].get("origin_server_ts", 0) < 1000 * live_from:
                break
            start = page.end if page.end != start else ""
        return events[::-1]

    def _store(self, room: Room, event: Event, rules: Rules, live_from: float) -> str | None:
        """Returns the event id of the message that is new or changed."""
        event_id, sender, content = _text(event, "event_id"), _text(event, "sender"), event.get("content")
        relation = _text(content, "m.relates_to", "rel_type")
        related = _text(content, "m.relates_to", "event_id")
        if event.get("origin_server_ts", 0) >= 1000 * live_from:
            self._report_undelivered(room, event)
        if event.get("type") == "m.room.redaction":
            original = self._chat.get(_text(event, "redacts") or _text(content, "redacts"))
            return self._rewrite(room, original, "")
        if event.get("type") != "m.room.message" or not isinstance(content, dict):
            return None
        if relation == "m.replace":
            original, text = self._chat.get(related), _body(content.get("m.new_content"))
            is_by_author = original and original.sender == sender
            return self._rewrite(room, original, text) if is_by_author and text else None
        if not (text := _body(content)) or self._chat.get(event_id):
            return None
        # The server vouches for the sender, and shows a transaction id only to the device that sent it.
        me = (self._account, *rules.also_me)
        author = "owner" if sender in me else "other"
        transaction_id = _text(event, "unsigned", "transaction_id")
        if sender == self._account and transaction_id.startswith("dayward-draft-"):
            author = self._drafts.echoed(transaction_id, text)
        elif sender == self._account and transaction_id.startswith("dayward-tool-"):
            author = "tool"
        at = event.get("origin_server_ts", 0) / 1000
        is_notice = content.get("msgtype") == "m.notice" or _is_failure_notice(content)
        from_person = author == "other" and sender not in rules.bots and not is_notice
        markup = _text(content, "formatted_body").rpartition("</mx-reply>")[2]
        pills = f"{content.get('m.mentions')} {markup} {text}"
        said = WorkMessage(
            id=0,
            event_id=event_id,
            room=room.id,
            thread=related if relation == "m.thread" else "",
            sender=sender,
            sender_name=room.members.get(sender, sender),
            text=mask(text),
            at=at,
            mentions_owner=any(user in pills for user in me),
            author=author,
            waiting_since=self._clock.now().timestamp() if from_person and at >= live_from else None,
            refers_to=_replied_to(content) or " ".join(user for user in room.members if user in pills),
        )
        self._chat.add(said)
        return event_id

    def _rewrite(self, room: Room, original: WorkMessage | None, text: str) -> str | None:
        if not original or original.room != room.id:
            return None
        self._chat.rewrite(original.event_id, mask(text))
        if not text:
            self._erase([original])
        return original.event_id

    def _erase(self, deleted: list[WorkMessage]) -> None:
        if deleted:
            self._drafts.erase(deleted)
            self._chat.erase_from_log(deleted)
            self._erase_from_workflows([said.event_id for said in deleted])

    def _withdraw_overtaken(self, room: Room) -> None:
        drafts = self._drafts.open_in(room.id)
        answered = [
            draft
            for draft in drafts
            if self._chat.is_answered(room.id, draft.thread, draft.events, draft.quotes)
        ]
        self._drafts.withdraw(answered, "you have answered")
        texts = {draft: self._chat.text_of(draft.events) for draft in drafts if draft not in answered}
        self._drafts.withdraw([draft for draft, text in texts.items() if not text], "the message was deleted")
        # A "yes" that was written for one question must not stand under another.
        changed = [draft for draft, text in texts.items() if text not in (draft.message, "")]
        self._drafts.withdraw(changed, "the message was changed")
        for draft in changed:
            self._chat.reopen(draft.events)

    def _apply(self, rules: Rules) -> None:
        """Bring what is stored in line with rules that have changed."""
        if rules == self._applied:
            return
        ignored = [room_id for room_id, room in rules.rooms.items() if room.ignore]
        with self._db.transaction():
            for room_id in ignored:
                self._drafts.withdraw(self._drafts.open_in(room_id), "you ignore the room")
            self._erase(self._chat.delete_rooms(ignored))
            query = """UPDATE work_messages SET author = iif(author = 'owner', 'other', 'owner'),
                       waiting_since = NULL
                       WHERE author = iif(sender IN (SELECT value FROM json_each(?)), 'other', 'owner')"""
            self._db.execute(query, json.dumps([self._account, *rules.also_me]))
        self._index.changed("work_chat")
        self._applied = rules

    def _report_undelivered(self, room: Room, event: Event) -> None:
        """A bridge tells of a failure by a status event, a notice or both. Older notices name no message."""
        content: Any = event.get("content")
        related, named = _text(content, "m.relates_to", "event_id"), _replied_to(content)
        if _text(content, "m.relates_to", "rel_type") == "m.replace":
            # "This is taking longer than usual" is later changed into the failure.
            earlier = self._chat.get(related)
            content, named = content.get("m.new_content"), earlier.refers_to if earlier else ""
        if _is_failure_status(event):
            failed = self._chat.get(related)
            cause = _text(content, "message") or _text(content, "error") or _text(content, "reason")
        elif _is_failure_notice(content):
            latest, cause = self._chat.latest(1, "room = ? AND author != 'other'", room.id), _body(content)
            failed = self._chat.get(named) if named else next(iter(latest), None)
        else:
            return
        # What the owner sent by hand is their own app's to report.
        if failed and failed.room == room.id and failed.author not in ("owner", "other"):
            sent, sender = describe_moment(instant(failed.at), self._clock), _text(event, "sender")
            text = (
                f"⚠️ What I sent in your name to {room.name} {sent} may not have been delivered."
                f" {sender} reports: {shorten(mask(cause), 200) or 'it failed.'}"
            )
            notice = Message(literal(text), trust=Trust.FOREIGN, topic=f"undelivered:{failed.event_id}")
            self._outbox.put(notice, cooldown=timedelta(days=1))

    def _report_encrypted(self, names: list[str]) -> None:
        if names:
            text = f"🔒 I can neither read nor answer these encrypted work rooms: {', '.join(names)}."
            self._outbox.put(Message(literal(text), trust=Trust.FOREIGN, urgency=Urgency.NOTICE))
