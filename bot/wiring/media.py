"""Documents, pictures, speech and stickers."""

from bot.wiring.core import Core


class MediaWiring(Core):
    pass
