"""Searching and reading the web."""

from assistant.tools.web import products_skill, web_skill
from bot.checks import Check
from bot.core import Core
from bot.feature import Feature
from services.core import Unavailable, counted
from services.web.pages import Pages
from services.web.search import WebSearch

TEST_QUERY, TEST_PAGE = "circadian rhythm", "https://example.com/"


class WebFeature(Feature):
    def __init__(self, core: Core) -> None:
        self.pages, self.search_engines = Pages(), WebSearch()
        super().__init__(
            skills=[
                web_skill(self.search_engines, core.clock, self.pages),
                products_skill(core.settings, core.clock),
            ],
            checks=[
                Check(name, None, live=attempt, when=lambda _: core.skills.is_on("web"))
                for name, attempt in (("Web search", self.try_search), ("Web page", self.try_page))
            ],
        )

    async def try_search(self) -> str:
        if not (found := await self.search_engines.pages(TEST_QUERY, "us-en")):
            raise Unavailable(f"The search engines found nothing for “{TEST_QUERY}”.")
        return f"{counted(len(found), 'result')} for “{TEST_QUERY}”"

    async def try_page(self) -> str:
        return f"{TEST_PAGE} gave {len(await self.pages.read(TEST_PAGE)):,} characters of text"


setup = WebFeature
