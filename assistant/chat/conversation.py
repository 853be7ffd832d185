"""Answers the inbox, one turn at a time. A message that gets no answer is saved as a note."""

from collections.abc import Callable
from dataclasses import replace

from assistant.chat.claims import (
    NOTHING_DONE,
    corrections,
    unrecorded,
    with_corrections,
    without_fake_receipts,
)
from assistant.chat.incoming import rejoin_parts, word_message
from assistant.chat.keeping import SAVED, save_as_notes, save_repeats, turn_of
from assistant.prompting import Pause, Prompter
from assistant.tool import TurnChannel
from assistant.transcript import NOTE_TOOL, assistant_item, replay, show_attachments, spoken_text, user_item
from assistant.turn import Profile, Turn
from config import Settings
from services.core import Clock, Database, DaywardError, explain, literal
from services.core.history import SILENCE, History, Item
from services.core.inbox import Received
from services.core.outbox import Button, Message
from services.core.tasks import Interrupted

CHAT = Profile("chat", tools=None, max_rounds=10, replies_in_calls=True)
REPLY_TOPIC = "reply"
SAVE_ACTION, SAVE_LABEL = "save_message", "Save as a note"
MAX_ATTEMPTS = 5


class Conversation:
    def __init__(
        self,
        channel: TurnChannel,
        settings: Settings,
        db: Database,
        clock: Clock,
        history: History,
        prompter: Prompter,
        pauses: Callable[[], list[Pause]],
    ) -> None:
        self._inbox, self._outbox, self._foreground = channel.inbox, channel.outbox, channel.foreground
        self._gate, self._runner = channel.gate, channel.runner
        self._settings, self._db, self._clock = settings, db, clock
        self._history, self._prompter, self._pauses = history, prompter, pauses

    async def answer_next(self, show: Callable[[str | None], None] = lambda draft: None) -> bool:
        """Run the next turn, if there is one. `show` gets the reply as it grows, and None at its end."""
        parts = self._inbox.next_turn()
        if not parts:
            return False
        if seconds := self._inbox.seconds_until_complete(parts):
            await self._inbox.turn_wakeup.wait(seconds)
            return True
        self._inbox.begin_turn(parts)
        first, messages = parts[0], rejoin_parts(parts)
        turn, carried = turn_of(messages), self._history.loaded_tools(first.conversation)
        turn.loaded_tools, turn.show = set(carried), show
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
                paths=turn.paths,
            )
            self._history.keep_tools_loaded(first.conversation, self._still_wanted(turn, carried, added))
            if reply.text:
                self._outbox.put(reply)
            self._inbox.finish_turn(parts)
        return True

    async def save(self, turn_id: int) -> str | None:
        """Save an answered turn's messages as notes. Returns text only on failure: each has a receipt."""
        if not (messages := rejoin_parts(self._inbox.of_turn(turn_id))):
            raise DaywardError("That message is too old to save. Send it again.")
        turn = turn_of(messages)
        before = self._gate.past_calls(turn)
        verdict = await save_as_notes(self._gate, turn, unrecorded(messages, turn, before) or messages)
        return literal(verdict) if verdict != SAVED or self._gate.past_calls(turn) == before else None

    async def _answer(self, turn: Turn, messages: list[Received], asked: Item) -> tuple[list[Item], Message]:
        """What to add to the history, and what to send."""
        pause = next(iter(self._pauses()), None)
        if pause and pause.mode == "hard":
            verdict = literal(await save_as_notes(self._gate, turn, messages))
            remark = "[You were in a timeout, so the message was saved as a note.]"
            added = [*self._runner.effects_so_far(turn), assistant_item(remark)]
            return added, Message(f"{pause.banner} {verdict}")
        try:
            if messages[0].attempts >= MAX_ATTEMPTS:
                raise DaywardError("I was stopped several times while answering this.")
            added = await self._foreground.run(self._ask_model(turn, messages, asked))
        except Interrupted:
            await self._gate.settle()
            remark, reply = "[The owner cancelled this turn.]", Message("Stopped.")
            if unsaved := unrecorded(messages, turn, self._gate.past_calls(turn)):
                reply = Message(literal(f"Stopped. {await save_as_notes(self._gate, turn, unsaved)}"))
        except Exception as error:
            cause = self._settings.redact(explain(error))
            verdict = await save_as_notes(self._gate, turn, messages)
            remark = "[No model answered, so the message was saved as a note.]"
            advice = " /retry asks again." if self._runner.endpoints else ""
            pictures = any(each.picture for received in messages for each in received.message.attachments)
            if pictures and self._runner.endpoints and "vision" not in self._runner.endpoints:
                advice += " If that model cannot see pictures, set LLM_VISION_MODEL."
            reply = Message(literal(f"{cause} {verdict}{advice}"))
        else:
            added, reply = await self._checked(turn, messages, added)
            return added, replace(reply, text=f"{pause.banner}\n\n{reply.text}".strip()) if pause else reply
        return [*self._runner.effects_so_far(turn), assistant_item(remark)], reply

    async def _checked(
        self, turn: Turn, messages: list[Received], added: list[Item]
    ) -> tuple[list[Item], Message]:
        """The model's reply, with a correction added where it does not match what happened."""
        said = spoken_text(added)
        await save_repeats(self._gate, turn, messages)
        lines = corrections(said, turn, self._gate.past_calls(turn))
        if any(failure.tool == NOTE_TOOL for failure in turn.failures):
            lines[0] += f" {await save_as_notes(self._gate, turn, messages)}"
        text = with_corrections(without_fake_receipts(said), lines)
        calls = self._gate.past_calls(turn)
        offers_saving = unrecorded(messages, turn, calls) or (lines and not calls)
        buttons = ((Button(SAVE_LABEL, SAVE_ACTION, str(messages[0].id)),),) if offers_saving else ()
        if lines:
            added = [*added, assistant_item(f"[Told the owner: {' '.join(lines)}]")]
        elif added[-1].get("role") != "assistant":
            added = [*added, assistant_item("[Receipt sent.]")]
        if not text and not calls:
            text = NOTHING_DONE
        text = self._prompter.personas.current().with_actions_kept(text)
        return added, Message(text, buttons, turn.trust, topic=REPLY_TOPIC)

    async def _ask_model(self, turn: Turn, messages: list[Received], asked: Item) -> list[Item]:
        window = self._history.window(messages[0].conversation, turn.key)
        if not window or self._clock.now() - window[-1].at >= SILENCE:
            turn.loaded_tools.clear()
        past, profile = replay(window, turn, self._clock), CHAT
        if self._runner.endpoints:
            said = "\n\n".join(each.message.text for each in messages)
            profile, extras = await self._prompter.for_chat(CHAT, turn, said)
            asked = user_item("\n".join([asked["content"], *extras]))
        return await self._runner.run(profile, turn, [*past, show_attachments(asked, messages, turn)])

    def _still_wanted(self, turn: Turn, carried: set[str], added: list[Item]) -> set[str]:
        """The next turn keeps what this one loaded, and the tools of the skills that it used."""
        skills = {name: tool.skill for name, tool in self._gate.tools.items()}
        used = {skills.get(item["name"]) for item in added if "name" in item}
        return {name for name in turn.loaded_tools if name not in carried or skills.get(name) in used}

    def _word(self, messages: list[Received], owner_part_only: bool = False) -> str:
        worded = (
            word_message(received, self._clock, owner_part_only=owner_part_only) for received in messages
        )
        return self._settings.redact("\n\n".join(worded))
