from assistant.chat.conversation import REPLY_TOPIC, SAVE_ACTION, Conversation
from assistant.gate import Gate
from bot.command import Command, Reply, Tap
from bot.forms import Forms
from services.core.history import History
from services.core.inbox import Inbox
from services.core.outbox import Outbox
from services.core.tasks import Foreground


def cancel(_: str, *, foreground: Foreground, forms: Forms, inbox: Inbox, gate: Gate) -> Reply:
    # Whatever is interrupted says so itself, once it has really stopped.
    if forms.close("Cancelled.") or foreground.interrupt() or gate.cancel_countdowns():
        return None
    if parts := inbox.last_message_if_waiting():
        inbox.begin_turn(parts)
        inbox.finish_turn(parts)
        return "Stopped before I began on your last message. /retry takes it up after all."
    return "Nothing is running."


def new(_: str, *, history: History) -> str:
    history.start_conversation()
    return "New conversation. Your notes stay as they are."


def retry(_: str, *, inbox: Inbox) -> Reply:
    return None if inbox.repeat_last_turn() else "There is no finished message to try again."


def resend(_: str, *, outbox: Outbox) -> Reply:
    return None if outbox.unpark() else outbox.latest(REPLY_TOPIC) or "There is no reply to send again."


async def save(turn_id: str, *, conversation: Conversation) -> Reply:
    return await conversation.save(int(turn_id))


SAVE = Tap(action=SAVE_ACTION, run=save, once=True)
CANCEL = Command(name="cancel", description="Stop what I am working on", run=cancel)
NEW = Command(name="new", description="Start a new conversation", run=new)
RETRY = Command(name="retry", description="Answer my last message again", run=retry)
RESEND = Command(name="resend", description="Send the last reply again", run=resend)
