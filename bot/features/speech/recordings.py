"""The buttons on a recording that was hard to hear, or could not be transcribed."""

from bot.command import Command, Invocation, Tap
from services.core import DaywardError
from services.core.inbox import Inbox, InboxState


def _release(inbox: Inbox, inbox_id: str, state: InboxState) -> None:
    received = inbox.get(int(inbox_id))
    if not received or received.state is not InboxState.HELD:
        raise DaywardError("This recording has already been dealt with.")
    inbox.move(received.id, state)


def use_transcript(call: Invocation) -> None:
    _release(call.channel.inbox, call.text, InboxState.QUEUED)


def transcribe_again(call: Invocation) -> None:
    _release(call.channel.inbox, call.text, InboxState.RECORDING)


def discard(call: Invocation) -> str:
    _release(call.channel.inbox, call.text, InboxState.DONE)
    return "Left alone."


RECORDINGS_COMMANDS: list[Command | Tap] = [
    Tap("use_transcript", use_transcript, once=True),
    Tap("transcribe_again", transcribe_again, once=True),
    Tap("discard_recording", discard, once=True),
]
