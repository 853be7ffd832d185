"""The dashboard."""

from bot.wiring.core import Core


class DashboardWiring(Core):
    pass
