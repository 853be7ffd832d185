import asyncio
import io
import wave

import av
import jiwer
import psutil
import pytest
from aiohttp import web

from bot.terminal import Terminal
from config import build_settings
from services.core import DaywardError
from services.speech.speaker import Speaker, sayable
from services.speech.transcriber import Transcriber
from tests.support.fake_model import Reply
from tests.support.loopback import LoopbackServer

BRIEFING = (
    "**Good morning!** ☀️ You slept well, and the weather is clear.\n\n- Call your mother\n- Water the garden"
)


class SpeechServer(LoopbackServer):
    """Answers with two seconds of silence."""

    def __init__(self):
        super().__init__()
        self.asked, self.status = [], 200
        with wave.open(file := io.BytesIO(), "wb") as sound:
            sound.setparams((1, 2, 24_000, 0, "NONE", ""))
            sound.writeframes(bytes(96_000))
        self.answer = file.getvalue()

    async def handle(self, request):
        self.asked.append((request.path, request.headers.get("Authorization"), await request.json()))
        return web.Response(body=self.answer, status=self.status)


@pytest.fixture
def server(phone):
    with SpeechServer() as server:
        phone.restart(SPEECH_BASE_URL=f"{server.origin}/v1")
        yield server


def codec(voice):
    with av.open(io.BytesIO(voice)) as file:
        return file.format.name, file.streams.audio[0].codec.name


async def test_whisper_understands_what_piper_reads_aloud(phone, model, tmp_path):
    pytest.importorskip("piper")
    model.script(Reply(BRIEFING))
    [reply] = await phone.write("hi")
    sent = (await phone.press(reply, "🔊 Read aloud"))[-1]
    assert (sent.method, codec(sent.params["voice"])) == ("sendVoice", ("ogg", "opus"))
    (path := tmp_path / "said.ogg").write_bytes(sent.params["voice"])
    whisper = Transcriber(build_settings({"WHISPER_MODEL": "tiny", "WHISPER_LANGUAGE": "en"}))
    heard = jiwer.RemovePunctuation()((await whisper.transcribe(path)).text.lower())
    whisper.close()
    meant = "good morning you slept well and the weather is clear call your mother water the garden"
    assert jiwer.wer(meant, heard) < 0.2  # Piper never says a thing the same way twice.


async def test_a_server_gets_the_voice_and_its_description(phone, model, server):
    phone.restart(SPEECH_API_KEY="key-123456", SPEECH_VOICE="my-clone", SPEECH_INSTRUCTIONS="Warm and slow")
    phone.restart(SPEECH_MODEL="my-model")
    model.script(Reply(calls=[("speak", {"text": "Good night."})]), Reply(status=400))
    voice, *_ = await phone.write("Say good night")
    assert codec(voice.params["voice"]) == ("ogg", "opus") and voice.params["duration"] in ("2", "3")
    body = {"model": "my-model", "voice": "my-clone", "instructions": "Warm and slow"}
    body |= {"input": "Good night.", "response_format": "wav"}
    assert server.asked == [("/v1/audio/speech", "Bearer key-123456", body)]
    model.script(Reply(calls=[("speak", {"text": "Good night."})]))
    assert [message.method for message in await phone.write("/retry")] == ["sendMessage"]


async def test_the_words_arrive_in_writing_if_telegram_refuses_voice(phone, model, server, telegram):
    telegram.fail("sendVoice", 400, "Bad Request: VOICE_MESSAGES_FORBIDDEN")
    model.script(Reply(calls=[("speak", {"text": "Good night."})]), Reply(""))
    [notice] = await phone.write("Say good night")
    assert "refused" in notice.text and "Good night." in notice.text


@pytest.mark.parametrize(
    ("status", "advice"), [(401, "SPEECH_API_KEY"), (400, "SPEECH_VOICE"), (200, "holds no audio")]
)
async def test_a_servers_faults_are_named(phone, server, status, advice):
    server.status, server.answer = status, b"<html>"
    assert advice in (await phone.write("/speak Hello"))[0].text


async def test_the_child_ends_when_idle(phone, server):
    briefly = phone.app.settings.model_copy(update={"keep_loaded_minutes": 0.001})
    speaker, before = Speaker(briefly), set(psutil.Process().children())
    await speaker.say("Hello")
    [child] = set(psutil.Process().children()) - before
    async with asyncio.timeout(30):
        while child.is_running():
            await asyncio.sleep(0.02)
    assert codec(await speaker.say("Again")) == ("ogg", "opus")
    speaker.close()


async def test_the_button_is_only_on_longer_replies_while_the_skill_is_on(phone, model, server):
    assert (await phone.write("hi"))[0].buttons == []
    model.respond = lambda request: Reply(BRIEFING)
    assert (await phone.write("hi"))[0].buttons == ["🔊 Read aloud"]
    phone.switch(speech=False)
    assert (await phone.write("hi"))[0].buttons == []


async def test_the_terminal_saves_a_voice_message(phone, server, capsys):
    await Terminal(phone.app).hear("/speak Hello")
    [saved] = (phone.app.settings.dayward_home / "files").iterdir()
    assert codec(saved.read_bytes()) == ("ogg", "opus") and str(saved) in capsys.readouterr().out


@pytest.mark.parametrize(
    ("text", "voice", "advice"),
    [("x" * 4001, "", "up to 4,000"), ("🎉 **", "", "no words"), ("Hello", "Amy", "PIPER_VOICE is wrong")],
    ids=["long", "empty", "voice"],
)
async def test_bad_input_is_refused_before_any_work(text, voice, advice):
    with pytest.raises(DaywardError, match=advice):
        await Speaker(build_settings({"PIPER_VOICE": voice})).say(text)


def test_signs_that_a_voice_would_spell_out_are_left_out():
    assert sayable("**Today** 👍🏽\n• 5 °C at https://example.org/a_b\n---") == "Today. 5 °C at."


def test_dropping_markup_joins_no_numbers_and_keeps_a_links_words():
    assert sayable("**2*3**, 7|8 and 2^4") == "2 \N{MULTIPLICATION SIGN} 3, 7 8 and 2 4."
    assert sayable("See [the guide](https://example.org/a). Then rest.") == "See the guide. Then rest."
