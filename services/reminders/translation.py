"""Reads a time in another language, by having dateparser put its words into English."""

import re

from services.core.child import in_child
from services.reminders.phrases import read_phrase

LANGUAGES = 45
MAX_CHARACTERS = 60


async def in_english(words: str) -> str | None:
    """In a child process, as dateparser would cost the bot tens of MiB for good."""
    return await in_child(translate, words) if 0 < len(words) <= MAX_CHARACTERS else None


def translate(words: str) -> str | None:
    from dateparser.conf import settings
    from dateparser.data import language_order
    from dateparser.languages.loader import default_loader

    # Its English drops words that it takes for filler, and its own parser would guess at bare numbers.
    others = [language for language in language_order[:LANGUAGES] if language != "en"]
    for locale in default_loader.get_locales(languages=others):
        if locale.is_applicable(words, settings=settings):
            english = locale.translate(words, settings=settings).strip()
            english = re.sub(r"\bin 1 day\b", "tomorrow", re.sub(r"\b0 day ago\b", "today", english))
            if read_phrase(english):
                return english
    return None
