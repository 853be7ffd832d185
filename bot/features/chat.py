"""The commands and buttons that steer the conversation itself."""

import json

from assistant.chat.conversation import REPLY_TOPIC, SAVE_ACTION
from assistant.tools.chat import UNDO_TOOLS, stubs_skill
from assistant.transcript import NOTE_TOOL
from assistant.turn import Turn
from bot.command import Command, Invocation, Purpose, Reply, Tap
from bot.core import Core
from bot.dispatch import SAVE_TEXT_ACTION
from bot.feature import Feature
from bot.welcome_step import WelcomeLine, WelcomeStep
from scheduled_tasks.chat import card_jobs


async def approve(call: Invocation) -> None:
    """The action's id, and after a colon which of the card's choices."""
    await call.channel.gate.approve(*map(int, call.text.split(":")))


async def undo(call: Invocation) -> None:
    await call.channel.gate.undo(int(call.text))


async def claim(call: Invocation) -> None:
    await call.channel.gate.claim(int(call.text))


def cancel(call: Invocation) -> Reply:
    channel = call.channel
    # Whatever is interrupted says so itself, once it has really stopped.
    if (
        channel.forms.close("Cancelled.")
        or channel.foreground.interrupt()
        or channel.gate.cancel_countdowns()
    ):
        return None
    if parts := channel.inbox.last_message_if_waiting():
        channel.inbox.begin_turn(parts)
        channel.inbox.finish_turn(parts)
        return "Stopped before I began on your last message. /retry takes it up after all."
    return "Nothing is running."


def retry(call: Invocation) -> Reply:
    return None if call.channel.inbox.repeat_last_turn() else "There is no finished message to try again."


def resend(call: Invocation) -> Reply:
    outbox = call.channel.outbox
    return None if outbox.unpark() else outbox.latest(REPLY_TOPIC) or "There is no reply to send again."


async def save(call: Invocation) -> Reply:
    return await call.channel.conversation.save(int(call.text))


async def save_text(call: Invocation) -> None:
    """The id of the command's message, and the words that followed the command."""
    inbox_id, text = call.text.split(" ", 1)
    received = call.channel.inbox.get(int(inbox_id))
    turn = Turn(call.key, (received or call).sent_at, by_owner=True)
    await call.channel.gate.call(turn, NOTE_TOOL, json.dumps({"note_content": text}))


def setup(core: Core) -> Feature:
    def new(_: Invocation) -> str:
        core.history.start_conversation()
        return "New conversation. Your notes stay as they are."

    def welcome() -> WelcomeLine:
        if core.settings.llm_model:
            return WelcomeLine("type or speak. I note your day, and answer questions about it.", is_done=True)
        return WelcomeLine(
            "no model yet, so I save all you send in your daily note. `dayward init` adds one."
        )

    return Feature(
        purpose=Purpose.CHAT,
        welcome=[WelcomeStep("Chat", welcome)],
        skills=[stubs_skill(core.history), UNDO_TOOLS],
        commands=[
            Tap("claim", claim),
            Tap("approve", approve, once=True),
            Tap("reject", lambda call: call.channel.gate.reject(int(call.text)), once=True),
            Tap("undo", undo, once=True),
            Tap(SAVE_ACTION, save, once=True),
            Tap(SAVE_TEXT_ACTION, save_text, once=True),
            Command("cancel", "Stop what I am working on", cancel, in_menu=True),
            Command("new", "Start a new conversation", new, in_menu=True),
            Command("retry", "Answer my last message again", retry),
            Command("resend", "Send the last reply again", resend),
            Tap("answer", lambda call: call.channel.forms.choose(call.text), once=True),
        ],
        jobs=card_jobs(core.channel.gate),
    )
