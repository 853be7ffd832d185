"""The buttons on a recording that was hard to hear, or could not be transcribed."""

from bot.command import Tap
from services.core import DaywardError
from services.core.inbox import Inbox, State


def _release(inbox: Inbox, inbox_id: str, state: State) -> None:
    received = inbox.get(int(inbox_id))
    if not received or received.state is not State.HELD:
        raise DaywardError("This recording has already been dealt with.")
    inbox.move(received.id, state)


def use_transcript(inbox_id: str, *, inbox: Inbox) -> None:
    _release(inbox, inbox_id, State.QUEUED)


def transcribe_again(inbox_id: str, *, inbox: Inbox) -> None:
    _release(inbox, inbox_id, State.RECORDING)


def discard(inbox_id: str, *, inbox: Inbox) -> str:
    _release(inbox, inbox_id, State.DONE)
    return "Left alone."


USE = Tap(action="use_transcript", run=use_transcript, once=True)
AGAIN = Tap(action="transcribe_again", run=transcribe_again, once=True)
DISCARD = Tap(action="discard_recording", run=discard, once=True)
