"""The index."""

from functools import cached_property

import services.search.corpora
from bot.wiring.core import Core
from services.plugins import discover
from services.search.corpus import Corpus
from services.search.index import Index


class SearchWiring(Core):
    @cached_property
    def index(self) -> Index:
        corpora = discover(services.search.corpora, Corpus, self.settings)
        return Index(corpora, self.settings, self.vault, self.clock, self.outages, self.provider)
