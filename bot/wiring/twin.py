"""The work twin. Its modules are imported only once something asks for them."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from bot.checks import Check
from bot.wiring.core import Core

if TYPE_CHECKING:
    from scheduled_tasks.twin.replier import Replier
    from services.twin.chat import WorkChat
    from services.twin.drafts import Drafts
    from services.twin.listener import Listener
    from services.twin.rules import RulesFile


class TwinWiring(Core):
    @cached_property
    def drafts(self) -> "Drafts":
        from services.twin.drafts import Drafts

        return Drafts(self.settings, self.db, self.clock, self.outbox, self.events)

    @cached_property
    def work_chat(self) -> "WorkChat":
        from services.twin.chat import WorkChat

        return WorkChat(self.db, self.clock)

    @cached_property
    def twin_rules(self) -> "RulesFile":
        from services.twin.rules import RulesFile

        return RulesFile(self.settings.dayward_home, self.outages)

    @cached_property
    def work_listener(self) -> "Listener":
        from services.twin.listener import Listener

        return self.provider.call(Listener)

    @cached_property
    def replier(self) -> "Replier":
        from scheduled_tasks.twin.replier import Replier

        return self.provider.call(Replier)

    def checks(self) -> Iterator[Check]:
        yield from super().checks()
        if self.settings.matrix_url or self.settings.matrix_access_token:
            yield Check("Work chat", self._check_work_chat)

    async def _check_work_chat(self) -> str:
        from services.twin.matrix import answer, connect

        self.twin_rules.read()
        async with connect(self.settings) as client:
            account = (await answer(client.whoami())).user_id
        rooms = self.work_chat.rooms()
        locked = sum(room.encrypted for room in rooms)
        return f"logged in as {account}; rooms: {len(rooms)}, of which encrypted and so unread: {locked}"
