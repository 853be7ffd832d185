"""Reading the bot's own messages aloud."""

from dataclasses import dataclass

from assistant.chat.conversation import REPLY_TOPIC
from assistant.skills import Skills
from bot.command import Command, Invocation, Tap
from services.core import Clock, DaywardError, literal
from services.core.outbox import Message, Outbox
from services.speech.speaker import Speaker, can_speak, voice_file


@dataclass
class SpeechCommands:
    speaker: Speaker
    skills: Skills
    clock: Clock

    async def _spoken(self, message: Message | None, outbox: Outbox) -> Message:
        from bot.telegram.markdown import lay_out

        if not self.skills.is_on("speech"):
            raise DaywardError("The speech skill is off.")
        if not message:
            raise DaywardError("There is no message to read aloud.")
        opus = await self.speaker.say(
            lay_out(message.text).text, lambda stage: outbox.put(Message(literal(stage)))
        )
        return Message("🔊", file=voice_file(opus, self.clock.local()))

    async def read_aloud(self, call: Invocation) -> Message:
        return await self._spoken(call.channel.outbox.get(int(call.text)), call.channel.outbox)

    async def speak(self, call: Invocation) -> Message:
        return await self._spoken(
            Message(literal(call.text)) if call.text else call.channel.outbox.latest(REPLY_TOPIC),
            call.channel.outbox,
        )

    def commands(self) -> list[Command | Tap]:
        return [
            Tap("read_aloud", self.read_aloud, when=can_speak),
            Command(
                "speak",
                "Read my last reply, or your text, aloud",
                self.speak,
                when=can_speak,
                takes_text=True,
            ),
        ]
