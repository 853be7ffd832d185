"""Models for the trial that `init` and `doctor` make."""

import json

from assistant.guided.prompts import guides
from bot.model_trial import MESSAGES
from tests.support.fake_model import Reply

ARGUMENTS = {
    "log_daily_note": {"note_content": "A long walk by the river"},
    "set_reminder": {"text": "Take the bread out", "when": "in 20 minutes"},
    "fetch_context": {},
}


def _tool_for(request):
    return next((tool for message, tool in MESSAGES.items() if message in request.last_user_text), None)


def calls_tools(request):
    tool = _tool_for(request)
    if tool in request.tool_names and not request.tool_results:
        return Reply(calls=[(tool, ARGUMENTS[tool])])
    return Reply("Hello.")


def needs_guiding(request):
    """It calls no tool by itself, but answers rightly under a schema."""
    tool, schema = _tool_for(request), request.body.get("response_format", {}).get("json_schema")
    if not schema:
        return Reply("I've saved that.")
    if "properties" in schema["schema"]:
        return Reply(json.dumps(ARGUMENTS[tool]))
    kind = next(kind for kinds in guides()[tool].picks.values() for kind in kinds)
    return Reply(json.dumps({"kind": kind}))
