from dataclasses import dataclass

from assistant.tool import Effect, Outcome, Skill, Tool, TurnChannel
from services.core import Clock, literal
from services.core.outbox import Message
from services.speech.speaker import Speaker, can_speak, voice_file


@dataclass
class SpeechTools:
    speaker: Speaker
    clock: Clock

    async def speak(self, text: str, *, channel: TurnChannel) -> Outcome:
        """Send the owner a voice message in which you say this text aloud. Write it for the ear."""
        opus = await self.speaker.say(text, lambda stage: channel.outbox.put(Message(literal(stage))))
        voice = voice_file(opus, self.clock.local())
        return Outcome("Sent. Do not repeat it in writing.", receipt=f"🔊 {literal(text)}", file=voice)

    def skill(self) -> Skill:
        # ADD rather than READ, so that a turn that is replayed does not speak twice.
        tool = Tool(
            self.speak,
            Effect.ADD,
            "Recording a voice message",
            when=can_speak,
            keywords="speech audio read out loud hear listen tts talk pronounce spoken narrate",
            resumable=True,
        )
        return Skill("speech", [tool], alias="tts")
