"""Models for the trial that `init` and `doctor` make."""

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
