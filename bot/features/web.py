"""Searching and reading the web."""

from assistant.tools.web import products_skill, web_skill
from bot.core import Core
from bot.feature import Feature
from services.web.pages import Pages
from services.web.search import WebSearch


class WebFeature(Feature):
    def __init__(self, core: Core) -> None:
        self.pages, self.search_engines = Pages(), WebSearch()
        super().__init__(
            skills=[
                web_skill(self.search_engines, core.clock, self.pages),
                products_skill(core.settings, core.clock),
            ]
        )


setup = WebFeature
