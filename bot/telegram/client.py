"""The Bot API client, and how long to wait after its errors."""

import os
from datetime import timedelta

from telegram import Bot, LinkPreviewOptions
from telegram.error import RetryAfter
from telegram.ext import Defaults, ExtBot
from telegram.request import HTTPXRequest

from config import Settings
from services.core import DaywardError
from services.core.backoff import backoff

# Telegram fetches a preview without a click, so a link that a model wrote could carry data out.
NO_PREVIEWS = Defaults(link_preview_options=LinkPreviewOptions(is_disabled=True))
MAX_PAUSE_SECONDS = 30


class TokenRefused(DaywardError):
    def __init__(self) -> None:
        super().__init__(
            "Telegram refuses TELEGRAM_BOT_TOKEN. Get a new one from @BotFather, then run `dayward init`."
        )


def make_bot(settings: Settings) -> Bot:
    if not settings.telegram_bot_token:
        raise DaywardError("TELEGRAM_BOT_TOKEN is not set. Run `dayward init`.")
    token, api_url = settings.telegram_bot_token.get_secret_value(), settings.telegram_api_url
    os.environ["PTB_TIMEDELTA"] = "1"  # the library warns unless told which type its waits should have
    request = HTTPXRequest(connection_pool_size=16, connect_timeout=10, read_timeout=20, write_timeout=20)
    return ExtBot(token, f"{api_url}/bot", f"{api_url}/file/bot", request, request, defaults=NO_PREVIEWS)


def pause_after(error: Exception, failures: int) -> float:
    if isinstance(error, RetryAfter) and isinstance(error.retry_after, timedelta):
        return error.retry_after.total_seconds()
    return backoff(failures, 0.25, MAX_PAUSE_SECONDS)
