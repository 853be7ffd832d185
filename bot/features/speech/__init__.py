"""Voice notes, and reading aloud."""

from dataclasses import dataclass

from assistant.tools.speech import SpeechTools
from bot.checks import Check
from bot.core import Core
from bot.feature import Feature, TelegramPart
from bot.features.speech.recordings import RECORDINGS_COMMANDS
from bot.features.speech.speaking import SpeechCommands
from services.speech.speaker import Speaker, can_speak


@dataclass(frozen=True, kw_only=True)
class SpeechFeature(Feature):
    speaker: Speaker


def setup(core: Core) -> SpeechFeature:
    speaker = Speaker(core.settings)

    def on_telegram() -> TelegramPart:
        from bot.features.speech.on_telegram import part

        return part(core)

    return SpeechFeature(
        speaker=speaker,
        skills=[SpeechTools(speaker, core.clock).skill()],
        commands=[*RECORDINGS_COMMANDS, *SpeechCommands(speaker, core.skills, core.clock).commands()],
        checks=[Check("Reading aloud", speaker.check, when=can_speak)],
        telegram=on_telegram,
    )
