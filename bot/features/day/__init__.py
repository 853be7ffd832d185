"""The dashboard's page of a single day, from whatever sources the features list."""

from bot.core import Core
from bot.dashboard_part import DashboardPart
from bot.feature import Feature


def setup(core: Core) -> Feature:
    def pages() -> DashboardPart:
        from bot.features.day.pages import day_pages

        return day_pages(core)

    return Feature(dashboard=pages)
