from dataclasses import dataclass

from assistant.tools.twin import TwinTools
from bot.checks import Check
from bot.core import Core
from bot.dashboard_part import DashboardPart
from bot.feature import Feature
from bot.features.twin.drafts import TwinCommands
from scheduled_tasks.twin.listening import TwinJobs
from scheduled_tasks.twin.replier import Replier
from services.core import STUB
from services.core.briefing import Paragraph
from services.core.scheduler import Occurrence
from services.twin.chat import WorkChat
from services.twin.corpus import twin_corpus
from services.twin.drafts import ReplyDrafts
from services.twin.listener import WorkChatListener
from services.twin.matrix import answer, connect
from services.twin.rules import RulesFile
from services.workflows.runs import Workflows


@dataclass(frozen=True, kw_only=True)
class TwinFeature(Feature):
    drafts: ReplyDrafts
    work_chat: WorkChat
    twin_rules: RulesFile
    work_listener: WorkChatListener
    replier: Replier


def assemble(core: Core, workflows: Workflows) -> TwinFeature:
    settings, db, clock, index = core.settings, core.db, core.clock, core.index
    drafts, work_chat = ReplyDrafts(settings, db, clock, core.outbox, core.events), WorkChat(db, clock)
    twin_rules = RulesFile(settings.dayward_home, core.outages)
    work_listener = WorkChatListener(db, clock, core.outbox, index, work_chat, drafts, twin_rules)
    replier = Replier(
        settings,
        db,
        clock,
        core.events,
        core.usage,
        core.channel.runner,
        index,
        work_chat,
        drafts,
        twin_rules,
        workflows,
    )

    async def waiting(_: Occurrence) -> Paragraph:
        return Paragraph("\n".join(drafts.briefing_lines()), f"Work: {STUB}")

    async def check_account() -> str:
        twin_rules.read()
        async with connect(settings) as client:
            account = (await answer(client.whoami())).user_id
        rooms = work_chat.rooms()
        locked = sum(room.encrypted for room in rooms)
        return f"logged in as {account}; rooms: {len(rooms)}, of which encrypted and so unread: {locked}"

    def dashboard() -> DashboardPart:
        from bot.features.twin.pages import twin_pages

        return twin_pages(drafts)

    return TwinFeature(
        drafts=drafts,
        work_chat=work_chat,
        twin_rules=twin_rules,
        work_listener=work_listener,
        replier=replier,
        skills=[TwinTools(index, work_chat, settings).skill()],
        commands=TwinCommands(drafts, work_chat, twin_rules).commands(),
        jobs=TwinJobs(settings, core.outages, work_chat, work_listener, replier).jobs(),
        corpora=[twin_corpus(work_chat, clock)],
        briefing=[waiting],
        dashboard=dashboard,
        checks=[Check("Work chat", check_account)],
    )
