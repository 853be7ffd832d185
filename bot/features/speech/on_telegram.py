"""Turns recordings into text for the assistant, sends voice messages, and offers to read replies aloud."""

from dataclasses import replace
from typing import Any

import telegram

from bot.core import Core
from bot.feature import TelegramPart
from bot.telegram.content import recording_in
from bot.telegram.files import FileWorker, download
from bot.telegram.updates import NEW, Where, on_message
from services.core import literal
from services.core.inbox import InboxState, Received
from services.core.outbox import Button, File, Message
from services.speech.speaker import MAX_CHARACTERS, can_speak
from services.speech.transcriber import Transcript

WORTH_HEARING = range(80, MAX_CHARACTERS)


def part(app: Core) -> TelegramPart:
    def read_aloud(outbox_id: str, message: Message) -> list[Button]:
        offered = (
            len(message.text) in WORTH_HEARING and can_speak(app.settings) and app.skills.is_on("speech")
        )
        return [Button("🔊 Read aloud", "read_aloud", outbox_id)] if offered else []

    listener = VoiceListener(app)
    return TelegramPart(
        handlers=[on_message(NEW & Where(recording_in), listener.hold)],
        workers=[listener.serve],
        file_senders=[((".ogg",), _send_voice)],
        prose_buttons=read_aloud,
    )


async def _send_voice(bot: telegram.Bot, chat: int, file: File, **options: Any) -> telegram.Message:
    # The last Ogg page counts the samples. Without a length, Telegram may show 0:00.
    page = file.data.rfind(b"OggS")
    seconds = -(-int.from_bytes(file.data[page + 6 : page + 14], "little") // 48_000)
    return await bot.send_voice(chat, file.data, seconds, filename=file.name, **options)


class VoiceListener(FileWorker):
    state, doing = InboxState.RECORDING, "listening to this"

    async def work(self, received: Received, message: telegram.Message) -> None:
        app = self.app
        audio = app.settings.dayward_home / "recordings" / f"{received.sent_at:%Y-%m-%d_%H%M%S}_{received.id}"
        if not audio.exists() and (recording := recording_in(message)):
            audio.parent.mkdir(mode=0o700, exist_ok=True)
            await download(recording, audio)
        heard = await app.transcriber.transcribe(audio, lambda stage: app.outbox.put(Message(literal(stage))))
        self._echo(received, heard)
        if heard.text and not heard.uncertain:
            audio.unlink(missing_ok=True)

    def give_up(self, received: Received, cause: str) -> None:
        again = Button("Try again", "transcribe_again", str(received.id))
        self._settle(
            received, InboxState.HELD, Message(f"{cause} The recording is not transcribed.", ((again,),))
        )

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
        with self.app.db.transaction(durable=True):
            self.inbox.move(received.id, state, received.message)
            self.app.outbox.put(message)
