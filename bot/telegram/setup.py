"""What `init` and `doctor` ask of Telegram."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from telegram import Bot, Chat, User
from telegram.constants import ChatAction
from telegram.error import BadRequest, Conflict, Forbidden, InvalidToken, TelegramError

from bot.core import Core
from bot.telegram.client import TokenRefused, make_bot
from bot.telegram.poller import SECOND_POLLER, Poller, RawUpdate, fetch_updates
from config import Settings
from services.core import DaywardError
from services.core.outbox import Message

PAIRING_SECONDS = 600
GREETING = "✅ This is the test message of dayward doctor --live."


@asynccontextmanager
async def _connected(settings: Settings) -> AsyncIterator[Bot]:
    try:
        async with make_bot(settings) as bot:
            yield bot
    except InvalidToken:
        raise TokenRefused from None
    except Conflict:
        raise DaywardError(SECOND_POLLER) from None
    except TelegramError as error:
        cause = settings.redact(str(error))
        raise DaywardError(
            f"Telegram cannot be reached ({cause}). Check the network and TELEGRAM_API_URL."
        ) from None


async def bot_username(settings: Settings) -> str:
    async with _connected(settings) as bot:
        return bot.username


async def check_telegram(settings: Settings, message: str | None = None) -> str:
    async with _connected(settings) as bot:
        if not settings.my_telegram_user_id:
            raise DaywardError(f"@{bot.username} is not paired with you. Run `dayward init`.")
        try:
            await bot.send_chat_action(settings.my_telegram_user_id, ChatAction.TYPING)
            if message:
                await bot.send_message(settings.my_telegram_user_id, message, disable_notification=True)
        except (BadRequest, Forbidden):
            advice = "Send it /start, unblock it, or correct MY_TELEGRAM_USER_ID."
            raise DaywardError(f"@{bot.username} cannot write to you. {advice}") from None
        return f"@{bot.username} can write to you"


async def greet_owner(app: Core) -> str:
    found = await check_telegram(app.settings, GREETING)
    # Asking for updates here would cut the bot's own poll short, so its word is taken.
    if app.channel.name == "telegram" and any(it.cause == SECOND_POLLER for it in app.outages.current()):
        raise DaywardError(SECOND_POLLER)
    return f"{found}, and has sent you a message"


async def pair(app: Core, code: str) -> User:
    """Wait for whoever sends the code in a private chat. What else they sent goes to the inbox."""
    seen: list[RawUpdate] = []
    deadline = time.monotonic() + PAIRING_SECONDS
    async with _connected(app.settings) as bot:
        while not (answer := next((update for update in seen if _holds(update, code)), None)):
            if time.monotonic() > deadline:
                raise DaywardError("The code did not arrive within ten minutes. Run `dayward init` again.")
            seen += await fetch_updates(bot, seen[-1]["update_id"] + 1 if seen else None)
        owner = User.de_json(answer["message"]["from"], bot)
        poller = Poller(bot, owner.id, app.db, app.clock, app.channel.inbox, app.outages)
        poller.store([update for update in seen if update is not answer])
        await fetch_updates(bot, seen[-1]["update_id"] + 1, seconds=0)
    app.outbox.put(Message("We are paired. Once I am running, /start leads you to your first finding."))
    return owner


def _holds(update: RawUpdate, code: str) -> bool:
    match update.get("message"):
        case {"chat": {"type": Chat.PRIVATE}, "text": str(text), **rest} if "forward_origin" not in rest:
            return text.upper().removeprefix("/START").strip() == code
    return False
