from assistant.tool import Effect, Outcome, Tool
from services.core import Clock, literal
from services.core.outbox import File, Message, Outbox
from services.speech.speaker import Speaker, can_speak


async def speak(text: str, *, speaker: Speaker, outbox: Outbox, clock: Clock) -> Outcome:
    """Send the owner a voice message in which you say this text aloud. Write it for the ear."""
    opus = await speaker.say(text, lambda stage: outbox.put(Message(literal(stage))))
    voice = File.voice(opus, clock.local())
    return Outcome("Sent. Do not repeat it in writing.", receipt=f"🔊 {literal(text)}", file=voice)


# ADD rather than READ, so that a turn that is replayed does not speak twice.
SPEAK = Tool(
    run=speak,
    effect=Effect.ADD,
    skill="speech",
    when=can_speak,
    activity="Recording a voice message",
    keywords="speech audio read out loud hear listen tts talk pronounce spoken narrate",
    resumable=True,
)
