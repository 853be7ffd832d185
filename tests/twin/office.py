"""The owner, their colleagues and a scripted model around a real homeserver."""

import json
from datetime import UTC, datetime
from functools import cached_property

from services.core.corpus import Corpus, Document
from services.twin.drafts import ReplyDraft
from services.twin.matrix import connect
from services.twin.reading import read_by_rules
from tests.support.fake_model import Reply
from tests.support.in_process import Owner, shown
from tests.twin.synapse import Person

ANSWER = "It is in the wiki."


def is_reply(request):
    return "owner's next message" in request.messages[0]["content"]


def twin_model(request, reading=None, **written):
    """Sorts as the rules would, and always writes the same."""
    if is_reply(request):
        return Reply(json.dumps({"text": ANSWER, "sources": [1, 2, 3], "confidence": 0.9} | written))
    return Reply(json.dumps(reading or {"intent": read_by_rules(request.last_user_text, ()).intent}))


def offer_knowledge(app, audiences):
    """Documents in the index as the work sources would put them: texts by their audience."""
    for kind in {audience.partition(":")[0] for audience in audiences}:
        documents = [
            Document(f"{audience}-{number}", text, audience=audience)
            for audience, texts in audiences.items()
            for number, text in enumerate(texts)
            if audience.startswith(kind)
        ]
        app.index.corpora[kind] = Corpus(kind=kind, documents=lambda keys, found=documents: found)
        app.index.changed(kind)


class Office(Owner):
    def __init__(self, url, folder, driven_time, model, **settings):
        self.me, self.ana, self.model, self.emitted = Person(url, "Me"), Person(url, "Ana"), model, []
        model.respond = twin_model
        driven_time.set(datetime.now(UTC))
        super().__init__(folder, driven_time, model, QUIET_HOURS="off", **self.me.settings | settings)
        self.rules_path = self.app.settings.dayward_home / "twin.yaml"

    def restart(self, **settings):
        super().restart(**settings).workflows.emit = lambda *event: self.emitted.append(event)
        return self.app

    @cached_property
    def bob(self):
        return Person(self.me.url, "Bob")

    def rules(self, **rules):
        self.rules_path.write_text(json.dumps(rules))

    async def room(self, *others, history=True, **details):
        """A room with Ana, in which the two have already talked."""
        room = self.me.open_room(self.ana, *others, **details)
        if history:
            self.ana.say(room, "Welcome aboard.")
            self.me.say(room, "glad to be here :)")
        await self.settle()
        self.emitted.clear()
        self.model.requests.clear()
        return room

    async def listen(self):
        self.time.set(datetime.fromtimestamp(max(self.time(), datetime.now(UTC).timestamp()), UTC))
        async with connect(self.app.settings) as client:
            await self.app.work_listener.poll(client, 0)

    async def work(self):
        await self.app.index.refresh()
        while await self.app.replier.step() == 0:
            pass
        return self.delivered()

    async def settle(self):
        """Hear what was said, let it come to rest and deal with it. Returns what the owner is sent."""
        await self.listen()
        self.time.advance(seconds=5)
        sent = await self.work()
        self.time.advance(seconds=-5)
        return sent

    def card_now(self):
        """The message that was last changed in place."""
        self.delivered()
        return shown(self.revised[-1])

    def replies(self, room):
        """What went out in the owner's name after the room was set up."""
        return [each for each in self.ana.heard(room, self.me) if each.get("body") != "glad to be here :)"]

    def prompts(self):
        return [json.loads(request.last_user_text) for request in self.model.requests if is_reply(request)]


def add_draft(app, text):
    parts = {"room": text, "sender": "Ana", "message": text, "text": f"</textarea>{text}", "reason": text}
    draft = ReplyDraft(
        room_id="!r", evidence=(text,), confidence=0.5, thread="", events=(text,), quotes=False, **parts
    )
    app.drafts.add(draft, automatic=False)
