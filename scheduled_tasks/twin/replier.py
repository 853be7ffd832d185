"""Answers colleagues as the owner. The model has no tools, and code decides where its text may go."""

from dataclasses import replace
from datetime import timedelta

from pydantic import BaseModel, Field

from assistant.runner import TurnRunner
from assistant.turn import Profile, Turn
from config import Settings
from scheduled_tasks.twin.context import gather
from services.core import Clock, Database, DaywardError, Trust, explain, instant, is_blank, shorten
from services.core.events import EventLog
from services.core.usage import Usage
from services.search.index import Index
from services.twin.chat import Room, WorkChat, WorkMessage
from services.twin.decision import ReplySituation, Ruling, apply_hard_rules, score
from services.twin.drafts import ReplyDraft, ReplyDrafts
from services.twin.matrix import MAX_MESSAGE_CHARACTERS
from services.twin.reading import MessageReading, is_greeting, read_by_rules, rules_can_read
from services.twin.rules import Rules, RulesFile
from services.workflows.runs import Workflows

INTENT = Profile("twin_intent", background=True)
REPLY = Profile("twin_reply")
FRESH = timedelta(minutes=10)
IDLE_SECONDS = 5


class WrittenReply(BaseModel):
    text: str
    sources: list[int] = []
    confidence: float = Field(ge=0, le=1)


def _is_group(room: Room, said: WorkMessage, rules: Rules) -> bool:
    return len({said.sender, *room.members} - {*rules.bots, *rules.also_me}) > 1


class Replier:
    def __init__(
        self,
        settings: Settings,
        db: Database,
        clock: Clock,
        events: EventLog,
        usage: Usage,
        runner: TurnRunner,
        index: Index,
        work_chat: WorkChat,
        drafts: ReplyDrafts,
        twin_rules: RulesFile,
        workflows: Workflows,
    ) -> None:
        self._settings, self._db, self._clock, self._events = settings, db, clock, events
        self._usage, self._runner, self._index, self._chat = usage, runner, index, work_chat
        self._drafts, self._rules, self._workflows = drafts, twin_rules, workflows

    async def step(self) -> float:
        """Deal with one settled message. Returns how many seconds may pass before the next step."""
        if not (rules := self._rules.usable()):
            return IDLE_SECONDS
        await self._drafts.send_due()
        run = self._chat.next_settled(rules.settle_seconds)
        if not isinstance(run, list):
            return run or IDLE_SECONDS
        room, text = self._chat.room(run[0].room), self._chat.text_of(tuple(said.event_id for said in run))
        if room and text and not rules.room(room.id).ignore:
            await self._handle(room, run, text, rules)
            if self._chat.text_of(tuple(said.event_id for said in run)) != text:
                self._chat.erase_from_log(run)  # It was changed or deleted while the model wrote.
        else:
            self._chat.mark_done(run)
        return 0

    async def _handle(self, room: Room, run: list[WorkMessage], text: str, rules: Rules) -> None:
        first = run[0]
        turn = Turn(f"twin:{first.event_id}", instant(first.at), trust=Trust.FOREIGN)
        reading = await self._read(turn, text, rules, _is_group(room, first, rules))
        situation = self._situation(room, run, reading, rules)
        fields = {
            name: getattr(first, name) for name in ("room", "thread", "event_id", "sender", "sender_name")
        }
        fields |= situation.reading.model_dump(include={"intent", "priority", "reports_fault"})
        fields |= {"room_name": room.name, "text": text, "is_group": situation.is_group}
        fields["parts"] = tuple(said.event_id for said in run)
        if self._chat.text_of(fields["parts"]) == text:  # Else it was changed or deleted meanwhile.
            self._workflows.emit("chat.message", first.event_id, fields)

        ruling = self._overtaken(run, situation) or apply_hard_rules(situation)
        draft = ReplyDraft(
            room_id=room.id,
            room=room.name,
            sender=first.sender_name,
            message=text,
            text="",
            evidence=(),
            confidence=0,
            reason=ruling.reason,
            thread=first.thread,
            events=tuple(said.event_id for said in run),
            quotes=situation.is_group,
        )
        if ruling.action != "skip":
            try:
                draft = await self._write(turn, draft, first, situation, rules)
            except Exception as error:  # The owner must still hear of it, and the queue must move.
                ruling = Ruling("draft", f"I could not write a reply. {explain(error)}")
        with self._db.transaction():
            # The message, the room and the rules may have changed while the model wrote.
            if self._chat.text_of(draft.events) not in (text, ""):
                self._chat.reopen(draft.events)
                return
            ruling = self._overtaken(run, situation) or ruling
            if ruling.action == "reply":
                ruling = self._demote(draft, run, situation) or ruling
            if ruling.action != "skip":
                self._drafts.add(replace(draft, reason=ruling.reason), automatic=ruling.action == "reply")
            self._chat.mark_done(run)
            read = {"room": room.name, "sender": first.sender_name, "text": text}
            self._events.record("work_chat", **read, **ruling._asdict(), turn=turn.key, events=draft.events)

    async def _read(self, turn: Turn, text: str, rules: Rules, is_group: bool) -> MessageReading:
        by_rules = read_by_rules(text, rules.deadline_words)
        if is_greeting(text):
            return by_rules
        try:
            reading = await self._ask(INTENT, turn, text, MessageReading)
        except DaywardError:
            by_rules.expects_reply |= not (is_group or rules_can_read(text))
            return by_rules
        # A model may add caution, but cannot talk a deadline away.
        listed = reading.asks and read_by_rules(f"{text}?", rules.deadline_words).about_deadline
        reading.about_deadline |= by_rules.about_deadline or listed
        reading.reports_fault |= by_rules.reports_fault and (reading.asks or reading.priority == "high")
        return reading

    def _situation(
        self, room: Room, run: list[WorkMessage], reading: MessageReading, rules: Rules
    ) -> ReplySituation:
        first = run[0]
        return ReplySituation(
            reading=reading,
            is_group=_is_group(room, first, rules),
            cautious_sender=first.sender in rules.cautious_senders,
            known_sender=bool(self._chat.latest(1, "sender = ? AND id < ?", first.sender, first.id)),
            has_history=self._chat.owner_wrote_in(room.id),
            in_owners_thread=bool(first.thread) and self._chat.owner_wrote_in(room.id, first.thread),
            mentions_owner=any(said.mentions_owner for said in run),
        )

    def _overtaken(self, run: list[WorkMessage], situation: ReplySituation) -> Ruling | None:
        room, events = self._chat.room(run[0].room), tuple(said.event_id for said in run)
        if not room or not room.joined or room.encrypted:
            return Ruling("skip", "I cannot write in this room.")
        if not self._chat.text_of(events):
            return Ruling("skip", "The message was deleted.")
        if self._chat.is_answered(room.id, run[0].thread, events, situation.is_group):
            return Ruling("skip", "You have answered.")
        return None

    async def _write(
        self, turn: Turn, draft: ReplyDraft, first: WorkMessage, situation: ReplySituation, rules: Rules
    ) -> ReplyDraft:
        home, intent = self._settings.dayward_home, situation.reading.intent
        context = await gather(self._chat, self._index, rules, home, first, draft.message, intent)
        written = await self._ask(
            REPLY, turn, context.prompt(rules.persona, draft.sender, draft.message), WrittenReply
        )
        text = self._settings.redact(written.text.strip())
        if is_blank(text) or len(text) > MAX_MESSAGE_CHARACTERS:
            raise DaywardError("The model's text was empty or too long.")
        used = [hit for number, hit in enumerate(context.sources, 1) if number in written.sources]
        evidence = [f"{hit.kind} {hit.key}: {shorten(' '.join(hit.text.split()), 160)}" for hit in used]
        if context.earlier:
            evidence.append(f"Earlier messages in this room: {len(context.earlier)}")
        confidence = score(situation, written.confidence, len(used), rules.modifiers)
        return replace(draft, text=text, evidence=tuple(evidence), confidence=confidence)

    def _demote(self, draft: ReplyDraft, run: list[WorkMessage], situation: ReplySituation) -> Ruling | None:
        """Why a reply that no hard rule holds back must still wait."""
        rules, room = self._rules.usable(), self._chat.room(draft.room_id)
        if not rules or not room or not (room_rules := rules.room(room.id)).auto_send or room_rules.ignore:
            return Ruling("draft", "Automatic sending is off in this room.")
        if (
            ruling := apply_hard_rules(self._situation(room, run, situation.reading, rules))
        ).action != "reply":
            return ruling
        threshold = rules.threshold_in(room.id)
        if draft.confidence < threshold:
            return Ruling("draft", f"It is below this room's threshold of {threshold:.0%}.")
        if self._clock.now() - instant(run[-1].at) > FRESH:
            return Ruling("draft", "The message is no longer fresh.")
        limits = {timedelta(minutes=1): rules.auto_per_minute, timedelta(hours=1): rules.auto_per_hour}
        if any(self._drafts.count_automatic(room.id, span) >= most for span, most in limits.items()):
            return Ruling("draft", "This room has had as many automatic replies as you allow.")
        return None

    async def _ask[Answer: BaseModel](
        self, profile: Profile, turn: Turn, text: str, kind: type[Answer]
    ) -> Answer:
        # Otherwise a talkative room could leave the owner without their assistant for the day.
        today = self._usage.since(self._clock.today())
        spent = sum(each.tokens for each in today if each.purpose in (INTENT.purpose, REPLY.purpose))
        if 0 < self._usage.daily_limit <= 2 * spent:
            raise DaywardError("Work chat has used its half of today's tokens (DAILY_TOKEN_LIMIT).")
        return await self._runner.ask_for(profile, turn, text, kind)
