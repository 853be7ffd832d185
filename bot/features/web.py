"""Searching and reading the web."""

from dataclasses import dataclass

from assistant.tools.web import products_skill, web_skill
from bot.core import Core
from bot.feature import Feature
from services.web.pages import Pages
from services.web.search import WebSearch


@dataclass(frozen=True, kw_only=True)
class WebFeature(Feature):
    pages: Pages
    search_engines: WebSearch


def setup(core: Core) -> WebFeature:
    pages, search_engines = Pages(), WebSearch()
    return WebFeature(
        pages=pages,
        search_engines=search_engines,
        skills=[
            web_skill(search_engines, core.clock, pages),
            products_skill(core.settings, core.clock),
        ],
    )
