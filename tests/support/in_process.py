"""The real application inside the test's own loop, on a driven clock, with its outbox read directly."""

import asyncio
import json

from bot.telegram.markdown import lay_out
from config import build_settings
from services.core.inbox import InboxState, Incoming
from tests.support.app import App
from tests.support.fake_model import Reply


def saves_each_message(request):
    """A model that logs every line that the owner sent, then says so."""
    lines = [line for line in request.last_user_text.splitlines() if line and not line.startswith("[")]
    left = lines[len(request.tool_results) :]
    calls = [("log_daily_note", {"note_content": line, "tags": ["diary"]}) for line in left]
    return Reply(calls=calls) if calls else Reply(f"Noted: {' '.join(lines)}")


def says_the_least(request):
    """A model that gives any job the emptiest answer that fits its schema."""
    schema = request.body.get("response_format", {}).get("json_schema", {}).get("schema")
    if not schema:
        return Reply("Hello.")
    empty = {"array": [], "string": "", "boolean": False, "integer": 0}
    fields = {name: schema["properties"][name] for name in schema.get("required", ())}
    return Reply(json.dumps({n: f.get("enum", [empty.get(f.get("type"))])[0] for n, f in fields.items()}))


def shown(message):
    return lay_out(message.text).text


class Owner:
    def __init__(self, folder, driven_time, model=None, **settings):
        self.vault = folder / "vault"
        self.vault.mkdir(exist_ok=True)
        self.time = driven_time
        self.revised = []  # messages that were changed in place, as they now read
        self.values = {"DAYWARD_HOME": str(folder / "home"), "VAULT_PATH": str(self.vault)}
        self.values |= {"TIMEZONE": "Europe/Warsaw", "EMBEDDING_MODEL": "off"}
        self.values |= model.settings if model else {}
        self.restart(**settings)

    def restart(self, **settings):
        self.values = {name: value for name, value in (self.values | settings).items() if value}
        self.app = App(build_settings(self.values), "telegram", self.time)
        return self.app

    def send(self, text, sent_at=None, **labels):
        """Queue a message without running its turn."""
        self.app.inbox.move(self._store(text, sent_at), InboxState.QUEUED, Incoming(text, **labels))

    async def say(self, text, **labels):
        self.send(text, **labels)
        return await self.answers()

    async def command(self, text):
        self.app.dispatcher.command(self._store(text), text)
        return await self.answers()

    async def reply(self, text):
        """Answer the open form's question."""
        assert self.app.forms.take(self.app.inbox.get(self._store(text)), text), "no question is open"
        return await self.answers()

    async def tap(self, message, label):
        [button] = [button for row in message.buttons for button in row if button.label == label]
        self.app.dispatcher.tap(self._store(label), button.action, button.argument)
        return await self.answers()

    async def tick(self):
        await asyncio.gather(*self.app.scheduler.tick())
        return self.delivered()

    async def answers(self):
        await self.app.dispatcher.settled()
        while await self.app.conversation.answer_next():
            pass
        return self.delivered()

    def delivered(self):
        messages = []
        while delivery := self.app.outbox.next_due():
            self.app.outbox.mark_sent(delivery)
            (self.revised if delivery.revises else messages).append(delivery.message)
        return messages

    def note(self, day="2027-01-15"):
        path = self.vault / f"{day}.md"
        return path.read_text() if path.exists() else ""

    def _store(self, text, sent_at=None):
        return self.app.inbox.store(None, text, sent_at or self.app.clock.now())
