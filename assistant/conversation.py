"""Answers the inbox, one turn at a time. A message that gets no answer is saved as a note."""

import json
from collections.abc import Callable
from dataclasses import replace

from assistant.companion import Companion
from assistant.gate import Gate
from assistant.recall import Recall
from assistant.runner import TurnRunner
from assistant.tool import gist
from assistant.transcript import (
    FILING_TOOL,
    assistant_item,
    rejoin_parts,
    replay,
    show_attachments,
    spoken_text,
    user_item,
    word_message,
)
from assistant.turn import Profile, Turn
from config import Settings
from services.clock import Clock
from services.database import Database
from services.errors import DaywardError, explain
from services.history import SILENCE, History, Item
from services.inbox import Inbox, Received
from services.markdown import literal
from services.outbox import Message, Outbox
from services.tasks import Foreground, Interrupted

CHAT = Profile("chat", tools=None, max_rounds=10)
REPLY_TOPIC = "reply"
NOTE_TOOL = "log_daily_note"
MOST_ATTEMPTS = 5


class Conversation:
    def __init__(
        self,
        settings: Settings,
        db: Database,
        clock: Clock,
        inbox: Inbox,
        outbox: Outbox,
        history: History,
        gate: Gate,
        runner: TurnRunner,
        foreground: Foreground,
        recall: Recall,
        companion: Companion,
    ) -> None:
        self._settings, self._db, self._clock, self._inbox, self._outbox = settings, db, clock, inbox, outbox
        self._history, self._gate, self._runner, self._foreground = history, gate, runner, foreground
        self._recall, self._companion = recall, companion

    async def answer_next(self, show: Callable[[str | None], None] = lambda draft: None) -> bool:
        """Run the next turn, if there is one. `show` gets the reply as it grows, and None at its end."""
        parts = self._inbox.next_turn()
        if not parts:
            return False
        if seconds := self._inbox.seconds_until_complete(parts):
            await self._inbox.turn_bell.wait(seconds)
            return True
        self._inbox.begin_turn(parts)
        first, messages = parts[0], rejoin_parts(parts)
        loaded = self._history.loaded_tools(first.conversation)
        turn = Turn(f"turn:{first.id}", first.sent_at, by_owner=True, loaded_tools=loaded, show=show)
        turn.owner_messages = tuple(each.message.text for each in messages if not each.message.foreign_source)
        for received in parts:
            turn.read(received.message.whole_trust)
        asked = user_item(self._word(messages))

        show("")
        try:
            added, reply = await self._answer(turn, messages, asked)
        finally:
            show(None)

        # One transaction, so that a kill can neither lose the reply nor have the turn answered twice.
        with self._db.transaction():
            owner_text = self._word(messages, owner_part_only=True)
            self._history.add(
                first.conversation,
                "your reply",
                [asked, *added],
                turn.trust,
                turn=turn.key,
                owner_text=owner_text,
            )
            self._history.keep_tools_loaded(first.conversation, turn.loaded_tools)
            if reply.text:
                self._outbox.put(reply)
            self._inbox.finish_turn(parts)
        return True

    async def _answer(self, turn: Turn, messages: list[Received], asked: Item) -> tuple[list[Item], Message]:
        """What to add to the history, and what to send."""
        pause = self._companion.timeout.current()
        if pause and pause.mode == "hard":
            verdict = literal(await self._save_as_notes(turn, messages))
            remark = "[You were in a timeout, so the message was saved as a note.]"
            added = [*self._runner.effects_so_far(turn), assistant_item(remark)]
            return added, Message(f"{pause.banner} {verdict}")
        try:
            if messages[0].attempts >= MOST_ATTEMPTS:
                raise DaywardError("I was stopped several times while answering this.")
            added = await self._foreground.run(self._ask_model(turn, messages, asked))
        except Interrupted:
            await self._gate.settle()
            remark, reply = "[The owner cancelled this turn.]", Message("Stopped.")
        except Exception as error:
            cause = self._settings.redact(explain(error))
            verdict = await self._save_as_notes(turn, messages)
            remark = "[No model answered, so the message was saved as a note.]"
            advice = " /retry asks again." if self._runner.endpoints else ""
            pictures = any(each.picture for received in messages for each in received.message.attachments)
            if pictures and self._runner.endpoints and "vision" not in self._runner.endpoints:
                advice += " If that model cannot see pictures, set LLM_VISION_MODEL."
            reply = Message(literal(f"{cause} {verdict}{advice}"))
        else:
            ending = [] if added[-1].get("role") == "assistant" else [assistant_item("[Receipt sent.]")]
            text = f"{pause.banner}\n\n{spoken_text(added)}".strip() if pause else spoken_text(added)
            return added + ending, Message(text, trust=turn.trust, topic=REPLY_TOPIC)
        return [*self._runner.effects_so_far(turn), assistant_item(remark)], reply

    async def _ask_model(self, turn: Turn, messages: list[Received], asked: Item) -> list[Item]:
        window = self._history.window(messages[0].conversation, turn.key)
        past, profile = replay(window, turn, self._clock), CHAT
        if not window or self._clock.now() - window[-1].at >= SILENCE:
            self._recall.let_go()
        if self._runner.endpoints:
            known, recalled = await self._recall.lines("\n\n".join(each.message.text for each in messages))
            profile = await self._companion.dress(CHAT, known)
            # Recall and state come last and are never stored, so that the next prompt begins alike.
            redact = self._settings.redact
            *past, asked = self._recall.attach(asked["content"], [*map(redact, recalled)], past)
            asked = user_item("\n".join([asked["content"], *map(redact, self._companion.state())]))
        return await self._runner.run(profile, turn, [*past, show_attachments(asked, messages, turn)])

    async def _save_as_notes(self, turn: Turn, messages: list[Received]) -> str:
        """Save each message whose words the turn has not saved whole, and say how that went."""
        calls = [call for call in self._gate.past_calls(turn) if call.tool == NOTE_TOOL and call.done]
        saved = "\n".join(gist(json.loads(call.arguments)["note_content"]) for call in calls)
        verdict = "Your message is saved as a note."
        for received in messages:
            text = received.message.text
            for attached in received.message.attachments if FILING_TOOL in self._gate.tools else ():
                try:
                    await self._gate.call(turn, FILING_TOOL, json.dumps({"ref": attached.ref}))
                except DaywardError as error:
                    verdict = f"A file is kept in /documents, but is not in the vault: {error}"
            if received.message.attachments and not text.strip():
                continue
            if gist(text) and gist(text) in saved:
                saved = saved.replace(gist(text), "\n", 1)  # a message sent twice is two notes
                continue
            # No model stands in between, so the note has the message's own time and label.
            as_sent = replace(turn, at=received.sent_at, trust=received.message.trust)
            try:
                await self._gate.call(as_sent, NOTE_TOOL, json.dumps({"note_content": text}), again=True)
            except DaywardError as error:
                verdict = f"A message could not be saved as a note: {error}"
        return verdict

    def _word(self, messages: list[Received], owner_part_only: bool = False) -> str:
        worded = (
            word_message(received, self._clock, owner_part_only=owner_part_only) for received in messages
        )
        return self._settings.redact("\n\n".join(worded))
