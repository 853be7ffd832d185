"""Replies that wait to go out in the owner's name, and the rooms that they come from."""

import asyncio

from assistant.tools.twin import TwinTools
from bot.checks import Check
from bot.command import Command, Invocation, Purpose, Tap
from bot.core import Core
from bot.dashboard_part import DashboardPart
from bot.feature import Feature
from scheduled_tasks.twin.listening import TwinJobs
from scheduled_tasks.twin.replier import Replier
from scheduled_tasks.workflows import WorkflowEngine
from services.core import STUB, Trust, literal
from services.core.briefing import Paragraph
from services.core.outbox import Message
from services.core.scheduler import Daemon, Occurrence
from services.twin.chat import WorkChat, twin_corpus
from services.twin.drafts import ReplyDraft, ReplyDrafts
from services.twin.listener import WorkChatListener
from services.twin.matrix import answer, connect
from services.twin.rules import RulesFile
from services.twin.style_examples import read_style_examples

MAX_CARDS = 10


def _report(draft: ReplyDraft) -> str:
    if not draft.outcome:
        return literal(f"{draft.reason} The draft is still waiting.")
    return "Sent." if draft.outcome == "Sent." else literal(f"{draft.outcome} The card shows what went.")


class TwinFeature(Feature):
    def __init__(self, core: Core, engine: WorkflowEngine) -> None:
        settings, db, clock, index = core.settings, core.db, core.clock, core.index
        self.settings = settings
        self.drafts = drafts = ReplyDrafts(settings, db, clock, core.outbox, core.events)
        self.work_chat = chat = WorkChat(db, clock)
        self.twin_rules = rules = RulesFile(settings.dayward_home, core.outages)
        self.work_listener = WorkChatListener(
            db, clock, core.outbox, index, chat, drafts, rules, engine.erase
        )
        runner, workflows = core.channel.runner, engine.workflows
        self.replier = Replier(
            settings, db, clock, core.events, core.usage, runner, index, chat, drafts, rules, workflows
        )
        jobs = TwinJobs(settings, core.outages, chat, self.work_listener, self.replier)
        commands: list[Command | Tap] = [
            Command("drafts", "Work replies that wait for you", self.list_drafts),
            Command("work_rooms", "Your work rooms and their ids", self.list_rooms),
            Tap("draft_approve", self.approve),
            Tap("draft_reject", self.reject),
            Tap("draft_edit", self.edit, asks=True),
        ]
        super().__init__(
            purpose=Purpose.AUTOMATION,
            skills=[TwinTools(index, chat, settings).skill()],
            commands=commands,
            jobs=[Daemon("work_chat", jobs.follow_work_chat)],
            corpora=[twin_corpus(chat, clock)],
            briefing=[self.waiting],
            event_sources=["chat"],
            dashboard=self.dashboard_part,
            checks=[Check("Work chat", self.check_account, address=core.settings.matrix_url)],
        )

    def dashboard_part(self) -> DashboardPart:
        from bot.features.twin.pages import twin_pages

        return twin_pages(self.drafts)

    async def waiting(self, _: Occurrence) -> Paragraph:
        return Paragraph("\n".join(self.drafts.briefing_lines()), f"Work: {STUB}")

    async def check_account(self) -> str:
        self.twin_rules.read()
        await asyncio.to_thread(read_style_examples, self.settings.dayward_home, (), 0)
        async with connect(self.settings) as client:
            account = (await answer(client.whoami())).user_id
        rooms = self.work_chat.rooms()
        locked = sum(room.encrypted for room in rooms)
        return f"logged in as {account}; rooms: {len(rooms)}, of which encrypted and so unread: {locked}"

    def list_drafts(self, _: Invocation) -> str | None:
        waiting = self.drafts.waiting()
        for draft in waiting[-MAX_CARDS:]:
            self.drafts.show(draft)
        if len(waiting) > MAX_CARDS:
            return f"The latest {MAX_CARDS} of {len(waiting)}. Decide on them, and /drafts shows the rest."
        return None if waiting else "No drafts are waiting."

    def list_rooms(self, _: Invocation) -> Message:
        rules, lines = self.twin_rules.read(), []
        for room in self.work_chat.rooms():
            own = rules.room(room.id)
            states = {
                "encrypted, so unread": room.encrypted,
                "ignored": own.ignore,
                "sends by itself": own.auto_send,
            }
            notes = [f"{len(room.members) + 1} members", *filter(states.get, states), *own.share]
            people = [f"{name} {user}" for user, name in room.members.items() if len(room.members) <= 5]
            details = "\n".join(map(literal, [room.id, *people]))
            lines.append(f"**{literal(room.name)}**: {literal(', '.join(notes))}\n{details}")
        return Message("\n\n".join(lines) or "I know no work rooms yet.", trust=Trust.FOREIGN)

    async def approve(self, call: Invocation) -> str | None:
        """No reply if it was simply sent, as the card shows that."""
        report = _report(await self.drafts.approve(call.text))
        return None if report == "Sent." else report

    def reject(self, call: Invocation) -> None:
        self.drafts.reject(call.text)

    async def edit(self, call: Invocation) -> str:
        self.drafts.still_waiting(call.text)
        text = await call.ask("What should I send instead? /cancel keeps the draft.")
        # Asked once more, so that a diary entry typed minutes later cannot go to a colleague.
        while True:
            answer = await call.ask(
                f"Send this in your name? Or type it again.\n> {literal(text)}", ["Send", "Cancel"]
            )
            if answer.casefold() in ("send", "yes"):
                return _report(await self.drafts.edit(call.text, text))
            if answer.casefold() in ("cancel", "no"):
                return "Nothing was sent. The draft is still waiting."
            text = answer


setup = TwinFeature
