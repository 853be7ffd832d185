from dataclasses import dataclass

from assistant.chat.conversation import REPLY_TOPIC, SAVE_ACTION
from bot.command import Command, Invocation, Reply, Tap
from services.core.history import History


def cancel(call: Invocation) -> Reply:
    # Whatever is interrupted says so itself, once it has really stopped.
    if (
        call.channel.forms.close("Cancelled.")
        or call.channel.foreground.interrupt()
        or call.channel.gate.cancel_countdowns()
    ):
        return None
    if parts := call.channel.inbox.last_message_if_waiting():
        call.channel.inbox.begin_turn(parts)
        call.channel.inbox.finish_turn(parts)
        return "Stopped before I began on your last message. /retry takes it up after all."
    return "Nothing is running."


def retry(call: Invocation) -> Reply:
    return None if call.channel.inbox.repeat_last_turn() else "There is no finished message to try again."


def resend(call: Invocation) -> Reply:
    return (
        None
        if call.channel.outbox.unpark()
        else call.channel.outbox.latest(REPLY_TOPIC) or "There is no reply to send again."
    )


async def save(call: Invocation) -> Reply:
    return await call.channel.conversation.save(int(call.text))


@dataclass
class ConversationCommands:
    history: History

    def new(self, _: Invocation) -> str:
        self.history.start_conversation()
        return "New conversation. Your notes stay as they are."

    def commands(self) -> list[Command | Tap]:
        return [
            Tap(SAVE_ACTION, save, once=True),
            Command("cancel", "Stop what I am working on", cancel),
            Command("new", "Start a new conversation", self.new),
            Command("retry", "Answer my last message again", retry),
            Command("resend", "Send the last reply again", resend),
        ]
