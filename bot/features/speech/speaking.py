"""Reading the bot's own messages aloud."""

from assistant.chat.conversation import REPLY_TOPIC
from assistant.skills import Skills
from bot.command import Command, Tap
from services.core import Clock, DaywardError, literal
from services.core.outbox import File, Message, Outbox
from services.plugins import Provider
from services.speech.speaker import Speaker, can_speak


async def _spoken(
    message: Message | None, *, speaker: Speaker, skills: Skills, outbox: Outbox, clock: Clock
) -> Message:
    from bot.telegram.markdown import lay_out

    if not skills.is_on("speech"):
        raise DaywardError("The speech skill is off.")
    if not message:
        raise DaywardError("There is no message to read aloud.")
    opus = await speaker.say(lay_out(message.text).text, lambda stage: outbox.put(Message(literal(stage))))
    return Message("🔊", file=File.voice(opus, clock.local()))


async def read_aloud(delivery_id: str, *, outbox: Outbox, provider: Provider) -> Message:
    return await provider.call(_spoken, outbox.get(int(delivery_id)))


async def speak(text: str, *, outbox: Outbox, provider: Provider) -> Message:
    return await provider.call(_spoken, Message(literal(text)) if text else outbox.latest(REPLY_TOPIC))


READ_ALOUD = Tap(action="read_aloud", run=read_aloud, when=can_speak)
SPEAK = Command(
    name="speak", description="Read my last reply, or your text, aloud", run=speak, when=can_speak
)
