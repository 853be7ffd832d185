import json
import re

import pytest

from assistant.turn import read_prompt
from tests.support.fake_model import Reply

PURPOSES = ("chat", "fact_finding", "fact_matching", "conversation_summary", "reflection")


class Mind:
    """A model that knows some words, and finds a fact wherever it is shown them, however often."""

    def __init__(self, model):
        self.model = model
        self.finds = {}
        """The statement for each trigger word."""
        self.decides = {}
        """For a new statement, the change and the known statement. Otherwise it is added."""
        self.before = {}
        """By purpose, what happens while the model thinks."""
        model.respond = self._respond

    def asked(self, purpose):
        return [request for request in self.model.requests if _purpose(request) == purpose]

    def _respond(self, request):
        purpose, text = _purpose(request), request.last_user_text
        if reply := self.before.get(purpose, lambda: None)():
            return reply
        if purpose == "fact_finding":
            facts = [
                {"statement": statement, "passage": int(number), "topic": "health"}
                for number, passage in re.findall(r"(?ms)^\[(\d+)\](.*?)(?=^\[\d|\Z)", text)
                for trigger, statement in self.finds.items()
                if trigger in passage
            ]
            return Reply(json.dumps({"facts": facts}))
        if purpose == "fact_matching":
            known, new = (re.findall(r"(?m)^(\d+)\. (.*)", part) for part in text.split("New statements:"))
            numbers = {statement: int(number) for number, statement in known}
            choices = [(number, *self.decides.get(statement, ("add", None))) for number, statement in new]
            decisions = [{"new": int(n), "change": how, "known": numbers.get(old)} for n, how, old in choices]
            return Reply(json.dumps({"decisions": decisions}))
        return Reply("Hello." if purpose == "chat" else f"Gist: {' '.join(text.split())[:300]}")


def _purpose(request):
    return next((name for name in PURPOSES if read_prompt(name) in request.messages[0]["content"]), None)


@pytest.fixture
def mind(model):
    return Mind(model)


@pytest.fixture
def run_job(owner):
    async def run_job(name):
        owner.app.scheduler.request(name)
        await owner.app.scheduler.run_wanted()
        return owner.app.scheduler.status(name)

    return run_job


@pytest.fixture
def file(owner):
    path = owner.vault / owner.app.memory.path
    path.parent.mkdir(parents=True)
    return path


@pytest.fixture
def known(owner):
    return lambda: [fact.dated for fact in owner.app.memory.facts(for_model=False)]


@pytest.fixture
def call(owner, model):
    """Have the model make one call in a turn of the owner's, and return the messages sent."""

    async def call(tool, labels=None, **arguments):
        model.script(Reply(calls=[(tool, arguments)]), Reply("Fine."))
        return await owner.say("ok", **labels or {})

    return call


@pytest.fixture
def save(call):
    return lambda statement, topic="health", **more: call(
        "save_fact", statement=statement, topic=topic, **more
    )
