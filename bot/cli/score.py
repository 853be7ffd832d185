import tempfile
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import AsJson, in_loop, print_json, progress
from bot.cli.demo import made_up_app
from bot.cli.table import cli
from services.core import DaywardError

if TYPE_CHECKING:
    from assistant.scoring import Request
    from bot.app import App

ASKED_AT = datetime.fromisoformat("2027-01-15T09:30+01:00")


@cli.command("score")
def score(
    model: Annotated[str | None, typer.Argument(metavar="[MODEL]")] = None,
    requests: Annotated[Path | None, typer.Option(help="A YAML file of other requests.")] = None,
    as_json: AsJson = False,
) -> None:
    """Try a model, by default LLM_MODEL, on 40 everyday requests. It works on a made-up person's data."""
    from assistant.scoring import REQUESTS, everyday_requests

    asked = everyday_requests(requests or REQUESTS)
    chosen = {"llm_model": model} if model else {}
    alone = {"llm_fallback_model": None, "timezone": "Europe/Warsaw", "embedding_model": "off"}
    with tempfile.TemporaryDirectory(prefix="dayward-score-") as folder:
        app = made_up_app(folder, True, ASKED_AT.timestamp, **chosen, **alone)
        if not app.channel.runner.endpoints:
            raise DaywardError("No model is set up. Set LLM_MODEL, or name one.")
        _score(app, asked, as_json)


@in_loop
async def _score(app: "App", requests: list["Request"], as_json: bool) -> None:
    from assistant.scoring import calls_in, faults_of

    await _furnish(app)
    passed, started = 0, time.monotonic()
    for request in requests:
        app.history.start_conversation()
        turns = [(await _say(app, request.after))[0]] if request.after else []
        before = _model_calls(app)
        turn, sent = await _say(app, request.say, request.forwarded)
        items = app.history.items_of(turn)
        calls, refused = calls_in(items)
        if "No model answered" in items[-1]["content"]:
            faults = [sent[-1].partition(" Your message")[0]]
        else:
            faults = faults_of(request, calls, refused, app.channel.gate.tools)
        passed += not faults
        if as_json:
            told = {"sent": sent, "model_calls": _model_calls(app) - before}
            print_json({"request": request.say, "calls": calls, "faults": faults} | told)
        else:
            typer.echo(f"FAIL {request.say}\n     {'; '.join(faults)}" if faults else f"ok   {request.say}")
        await _take_back(app, [*turns, turn])
    tokens = app.db.value("SELECT total(input_tokens + output_tokens) FROM usage")
    seconds = (time.monotonic() - started) / max(len(requests), 1)
    cost = f"{_model_calls(app)} model calls, {tokens:,.0f} tokens, {seconds:.1f} s each"
    progress(f"\n{app.settings.llm_model}: {passed} of {len(requests)}, {cost}.")


async def _furnish(app: "App") -> None:
    from assistant.scoring import without_effect
    from assistant.turn import Turn
    from bot.features.calendar import CalendarFeature

    # With the Mac's and the calendar's tools too, so that scores from any two machines compare.
    gate = app.channel.gate
    gate.tools.update({tool.name: without_effect(tool) for tool in app.skills.built_in_tools()})
    earlier = Turn("earlier", ASKED_AT, by_owner=True)
    await gate.call(earlier, "save_fact", '{"statement": "Lives in Porto", "topic": "people", "core": true}')
    await gate.call(earlier, "set_reminder", '{"text": "Call the dentist", "when": "Monday 9am"}')
    await app.feature(CalendarFeature).calendars.refresh()
    await app.index.refresh()
    _sent(app)


async def _say(app: "App", text: str, forwarded: bool = False) -> tuple[str, list[str]]:
    """The turn's key, and what the owner got."""
    from services.core.inbox import InboxState, Incoming

    message = Incoming(text, "forwarded message" if forwarded else None)
    number = app.channel.inbox.store(None, text, ASKED_AT) or 0
    app.channel.inbox.move(number, InboxState.QUEUED, message)
    await app.channel.conversation.answer_next()
    return f"turn:{number}", _sent(app)


async def _take_back(app: "App", turns: list[str]) -> None:
    """So that every request meets the same person."""
    from assistant.turn import Turn

    for call in [call for key in turns for call in app.channel.gate.past_calls(Turn(key, ASKED_AT))][::-1]:
        with suppress(DaywardError):
            await app.channel.gate.take_back(call.id)
    _sent(app)


def _model_calls(app: "App") -> int:
    return int(app.db.value("SELECT total(calls) FROM usage"))


def _sent(app: "App") -> list[str]:
    from bot.telegram.markdown import lay_out

    texts = []
    while delivery := app.outbox.next_due():
        app.outbox.mark_sent(delivery)
        texts.append(lay_out(delivery.message.text).text or "[a file]")
    return texts
