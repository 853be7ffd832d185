"""The dashboard. Nothing of it is imported until DASHBOARD_PORT is set."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING

from bot.checks import Check, in_thread
from bot.wiring.core import Core

if TYPE_CHECKING:
    from bot.dashboard.keys import Keys

PORT_OUTAGE = "dashboard port"


class DashboardWiring(Core):
    @cached_property
    def dashboard_keys(self) -> "Keys":
        from bot.dashboard.keys import Keys

        return Keys(self.db, self.clock)

    def checks(self) -> Iterator[Check]:
        yield from super().checks()
        if port := self.settings.dashboard_port:
            from bot.dashboard.port import check

            yield Check("Dashboard", in_thread(partial(check, self.settings, port)))
