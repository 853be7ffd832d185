"""Turns recordings in the inbox into text, echoes it, and queues it for the assistant."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from telegram import Bot

from bot.telegram.content import recording_in
from bot.telegram.files import download
from bot.telegram.router import read_update
from services.core import Database, DaywardError, explain, literal
from services.core.inbox import Inbox, InboxState, Received
from services.core.outbox import Button, Message, Outbox
from services.core.tasks import Foreground, Interrupted
from services.speech.transcriber import Transcriber, Transcript

MAX_ATTEMPTS = 3


class VoiceListener:
    def __init__(
        self,
        bot: Bot,
        folder: Path,
        db: Database,
        inbox: Inbox,
        outbox: Outbox,
        transcriber: Transcriber,
        foreground: Foreground,
        show: Callable[[str | None], None],
    ) -> None:
        self._bot, self._folder, self._db, self._inbox, self._outbox = bot, folder, db, inbox, outbox
        self._transcriber, self._foreground, self._show = transcriber, foreground, show

    async def transcribe_next(self) -> bool:
        waiting = self._inbox.waiting(InboxState.RECORDING, limit=1)
        if not waiting:
            return False
        received = waiting[0]
        audio = self._folder / f"{received.sent_at:%Y-%m-%d_%H%M%S}_{received.id}"
        self._inbox.count_attempt(received.id)
        self._show("")
        try:
            transcript = await self._foreground.run(self._transcribe(received, audio))
        except Exception as error:
            cause = "Stopped." if isinstance(error, Interrupted) else f"⚠️ {literal(explain(error))}"
            again = Button("Try again", "transcribe_again", str(received.id))
            self._settle(
                received, InboxState.HELD, Message(f"{cause} The recording is not transcribed.", ((again,),))
            )
            return True
        finally:
            self._show(None)
        self._echo(received, transcript)
        if transcript.text and not transcript.uncertain:
            audio.unlink()
        return True

    async def _transcribe(self, received: Received, audio: Path) -> Transcript:
        if received.attempts >= MAX_ATTEMPTS:
            raise DaywardError("I was stopped several times while listening to this.")
        if not audio.exists():
            await self._download(received, audio)
        return await self._transcriber.transcribe(
            audio, lambda stage: self._outbox.put(Message(literal(stage)))
        )

    async def _download(self, received: Received, audio: Path) -> None:
        message = read_update(received, self._bot).message
        recording = message and recording_in(message)
        assert recording
        self._folder.mkdir(mode=0o700, exist_ok=True)
        await download(recording, audio)

    def _echo(self, received: Received, transcript: Transcript) -> None:
        caption, heard = received.message.text.strip(), f"🎤 {literal(transcript.text)}"
        text = "\n\n".join(filter(None, [caption, transcript.text]))
        message = replace(
            received.message, text=text, spoken=True, may_continue=False, transcript=transcript.text
        )
        spoken = replace(received, message=message)
        trust = received.message.trust
        if not transcript.text:
            self._settle(
                received, InboxState.QUEUED if caption else InboxState.DONE, Message("I heard nothing.")
            )
        elif transcript.uncertain:
            choices = (
                Button("Use it", "use_transcript", str(received.id)),
                Button("Leave it", "discard_recording", str(received.id)),
            )
            doubt = f"{heard}\n\nThat was hard to hear, so I have not acted on it. Is it right?"
            self._settle(spoken, InboxState.HELD, Message(doubt, (choices,), trust))
        else:
            self._settle(spoken, InboxState.QUEUED, Message(heard, trust=trust))

    def _settle(self, received: Received, state: InboxState, message: Message) -> None:
        with self._db.transaction(durable=True):
            self._inbox.move(received.id, state, received.message)
            self._outbox.put(message)
