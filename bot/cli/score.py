import tempfile
import time
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.common import AsJson, print_json, progress
from bot.cli.demo import made_up_app
from bot.cli.table import cli
from services.errors import DaywardError

if TYPE_CHECKING:
    from bot.app import App

ASKED_AT = datetime.fromisoformat("2027-01-15T09:30+01:00")


@cli.command("score")
def score(
    model: Annotated[str | None, typer.Argument(metavar="[MODEL]")] = None, as_json: AsJson = False
) -> None:
    """Try a model, by default LLM_MODEL, on 40 everyday requests. Nothing is carried out."""
    import asyncio

    chosen = {"llm_model": model} if model else {}
    alone = {"llm_fallback_model": None, "timezone": "Europe/Warsaw", "embedding_model": "off"}
    with tempfile.TemporaryDirectory(prefix="dayward-score-") as folder:
        app = made_up_app(folder, True, ASKED_AT.timestamp, **chosen, **alone)
        if not app.runner.endpoints:
            raise DaywardError("No model is set up. Set LLM_MODEL, or name one.")
        asyncio.run(_score(app, as_json))


async def _score(app: "App", as_json: bool) -> None:
    import assistant.tools
    from assistant.scoring import Rehearsal, everyday_requests
    from assistant.tool import Tool
    from assistant.turn import Turn
    from services.inbox import Incoming, State
    from services.plugins import declarations

    # With the Mac's and the calendar's tools too, so that scores from any two machines compare.
    app.gate.tools.update({tool.name: tool for tool in declarations(assistant.tools, Tool)})
    earlier = Turn("earlier", ASKED_AT, by_owner=True)
    await app.gate.call(
        earlier, "save_fact", '{"statement": "Lives in Porto", "topic": "people", "core": true}'
    )
    await app.gate.call(earlier, "set_reminder", '{"text": "Call the dentist", "when": "Monday 9am"}')
    _last_sent(app)
    rehearsal, requests = Rehearsal(app.gate), everyday_requests()
    app.gate.call = rehearsal.call  # type: ignore[method-assign]
    passed, started = 0, time.monotonic()
    for request in requests:
        rehearsal.calls, rehearsal.unanswered = [], False
        app.history.start_conversation()
        incoming = Incoming(request.say, "forwarded message" if request.forwarded else None)
        app.inbox.move(app.inbox.store(None, request.say, ASKED_AT) or 0, State.QUEUED, incoming)
        await app.conversation.answer_next()
        reply = _last_sent(app)
        faults = [reply.partition(" Your message")[0]] if rehearsal.unanswered else rehearsal.faults(request)
        passed += not faults
        if as_json:
            print_json({"request": request.say, "calls": rehearsal.calls, "faults": faults})
        else:
            typer.echo(f"FAIL {request.say}\n     {'; '.join(faults)}" if faults else f"ok   {request.say}")
    tokens = app.db.value("SELECT total(input_tokens + output_tokens) FROM usage")
    seconds = (time.monotonic() - started) / len(requests)
    cost = f"{tokens:,.0f} tokens, {seconds:.1f} s each"
    progress(f"\n{app.settings.llm_model}: {passed} of {len(requests)}, {cost}.")


def _last_sent(app: "App") -> str:
    from bot.telegram.markdown import lay_out

    text = ""
    while delivery := app.outbox.next_due():
        app.outbox.mark_sent(delivery)
        text = delivery.message.text
    return lay_out(text).text
