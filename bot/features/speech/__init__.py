"""Voice notes, and reading aloud."""

from functools import partial

from assistant.chat.conversation import REPLY_TOPIC
from assistant.tools.speech import SpeechTools
from bot.checks import Check, NotDownloaded
from bot.command import Command, Invocation, Purpose, Tap
from bot.core import Core
from bot.feature import Feature, TelegramPart
from services.core import DaywardError, literal
from services.core.inbox import InboxState
from services.core.outbox import Message, Outbox
from services.speech.speaker import Speaker, can_speak, voice_file


def _release(state: InboxState, call: Invocation, reply: str | None = None) -> str | None:
    """For the buttons on a recording that was hard to hear, or could not be transcribed."""
    received = call.channel.inbox.get(int(call.text))
    if not received or received.state is not InboxState.HELD:
        raise DaywardError("This recording has already been dealt with.")
    call.channel.inbox.move(received.id, state)
    return reply


class SpeechFeature(Feature):
    def __init__(self, core: Core) -> None:
        self._core, self.speaker = core, Speaker(core.settings)
        about = "Read my last reply, or your text, aloud"
        super().__init__(
            purpose=Purpose.CHAT,
            skills=[SpeechTools(self.speaker, core.clock).skill()],
            commands=[
                Tap("use_transcript", partial(_release, InboxState.QUEUED), once=True),
                Tap("transcribe_again", partial(_release, InboxState.RECORDING), once=True),
                Tap("discard_recording", partial(_release, InboxState.DONE, reply="Left alone."), once=True),
                Tap("read_aloud", self.read_aloud, when=can_speak),
                Command("speak", about, self.speak, when=can_speak, takes_text=True),
            ],
            checks=[
                Check(
                    "Reading aloud",
                    self.speaker.check,
                    live=self.try_speaking,
                    address=core.settings.speech_base_url,
                    when=can_speak,
                )
            ],
            telegram=self.on_telegram,
        )

    def on_telegram(self) -> TelegramPart:
        from bot.features.speech.on_telegram import part

        return part(self._core)

    async def try_speaking(self) -> str:
        if not self.speaker.prepared:
            raise NotDownloaded(self._core.settings.piper_voice)
        return f"a sentence became a voice message of {len(await self.speaker.say('Good morning.')):,} bytes"

    async def read_aloud(self, call: Invocation) -> Message:
        return await self._spoken(call.channel.outbox.get(int(call.text)), call.channel.outbox)

    async def speak(self, call: Invocation) -> Message:
        outbox = call.channel.outbox
        message = Message(literal(call.text)) if call.text else outbox.latest(REPLY_TOPIC)
        return await self._spoken(message, outbox)

    async def _spoken(self, message: Message | None, outbox: Outbox) -> Message:
        from bot.telegram.markdown import lay_out

        if not self._core.skills.is_on("speech"):
            raise DaywardError("The speech skill is off.")
        if not message:
            raise DaywardError("There is no message to read aloud.")
        text = lay_out(message.text).text
        opus = await self.speaker.say(text, lambda stage: outbox.put(Message(literal(stage))))
        return Message("🔊", file=voice_file(opus, self._core.clock.local()))


setup = SpeechFeature
