"""Searching and reading the web."""

from dataclasses import dataclass

from assistant.tools.web.pages import WebTools
from assistant.tools.web.products import ProductTools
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
            WebTools(search_engines, core.clock, pages).skill(),
            ProductTools(core.settings, core.clock).skill(),
        ],
    )
