"""The index."""

from collections.abc import Iterator
from functools import cached_property

import services
from bot.checks import Check
from bot.wiring.core import Core
from services.core.corpus import Corpus
from services.plugins import discover
from services.search.index import Index


class SearchWiring(Core):
    @cached_property
    def index(self) -> Index:
        corpora = discover(services, Corpus, self.settings)
        return Index(corpora, self.settings, self.vault, self.clock, self.outages, self.provider)

    def checks(self) -> Iterator[Check]:
        yield from super().checks()
        yield Check("Search", self.index.check)
