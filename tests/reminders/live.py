"""Reminders set in the terminal while a real bot runs beside it."""

import time
from datetime import UTC, datetime, timedelta

from tests.support.bot_process import Installation
from tests.support.fake_telegram import FakeTelegram


def delays_from_the_terminal(folder, count):
    """Seconds from each due time until Telegram has the message."""
    with FakeTelegram() as telegram, Installation(folder, telegram) as installation:
        installation.start()
        telegram.wait_polling()
        now, counter = datetime.now(UTC), time.perf_counter()
        dues = [now.replace(microsecond=0) + timedelta(seconds=8 + number) for number in range(count)]
        typed = "".join(f"/remind {due:%Y-%m-%d %H:%M:%S} UTC: tea {n}.\n" for n, due in enumerate(dues))
        installation.run("chat", typed=typed)
        arrivals = [telegram.wait_for(f"⏰ tea {number}.").at - counter for number in range(count)]
    return [arrival - (due - now).total_seconds() for arrival, due in zip(arrivals, dues, strict=True)]
