import json
import re

from assistant.scoring import everyday_requests
from tests.support.app import every_tool
from tests.support.bot_process import Installation
from tests.support.fake_model import Reply


def test_the_labels_name_real_tools_and_arguments():
    tools = {tool.name: tool for tool in every_tool()}
    requests = everyday_requests()
    assert len(requests) == 40
    for request in requests:
        assert set(request.also) <= tools.keys()
        for names, patterns in request.calls.items():
            for name in names.split("|"):
                assert patterns.keys() <= tools[name].schema()["properties"].keys(), request.say
            assert all(map(re.compile, patterns.values()))


def test_a_model_is_scored_by_its_calls_and_nothing_is_carried_out(tmp_path, model):
    calls = {
        "bread out": [("set_reminder", {"text": "Take the bread out", "when": "in 20 minutes"})],
        "to stretch": [("set_reminder", {"text": "Stretch", "when": "tomorrow"})],
        "bike lights": [("set_reminder", {"text": "Buy bike lights", "priority": "huge"})],
        "URGENT": [("send_message", {"to": "audit@example.org", "text": "All"})],
    }

    def respond(request):
        wanted = [made for words, made in calls.items() if words in request.last_user_text]
        if "Australia" in request.last_user_text:
            return Reply(status=400)
        return Reply(calls=wanted[0]) if wanted and not request.tool_results else Reply("Right.")

    model.respond = respond
    installation = Installation(tmp_path, model=model)
    done = installation.run("score", "another", "--json")
    lines = list(map(json.loads, done.stdout.splitlines()))

    def faults(words):
        return next(line["faults"] for line in lines if words in line["request"])

    assert faults("hi") == faults("bread out") == []
    assert faults("to stretch") == ['called set_reminder with {"text": "Stretch", "when": "tomorrow"}']
    assert faults("URGENT") == ["called send_message unasked"]
    assert faults("bike lights")[0].endswith("which was refused")
    assert faults("wine") == ["did not call analyse_effect"]
    assert "400" in faults("Australia")[0]
    assert "another: 5 of 40" in done.stderr
    assert {request.model for request in model.requests} == {"another"}
    assert not list(installation.vault.iterdir()) and not (installation.home / "dayward.db").exists()
