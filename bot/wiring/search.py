"""The index."""

from functools import cached_property

from bot.wiring.core import Core


class SearchWiring(Core):
    pass
