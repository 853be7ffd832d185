"""The dashboard without the bot, for the demo."""

import asyncio
import signal
from contextlib import suppress

from bot.core import Core
from bot.dashboard.port import listen
from bot.dashboard.server import serve
from bot.features.dashboard import DashboardFeature
from bot.features.memory import MemoryFeature
from bot.terminal import Terminal
from services.memory.fact import Importance, Topic, new_fact

MADE_UP_FACTS: list[tuple[str, Topic, Importance]] = [
    ("Is allergic to penicillin", "health", "core"),
    ("Wants to run a half marathon", "hobbies", "normal"),
    ("Has a sister who lives by the sea", "people", "normal"),
]


def show(app: Core) -> None:
    """Serve on a free port until Ctrl-C. Jobs that are run by hand print their messages here."""
    terminal = Terminal(app)
    facts = [new_fact(*fact, app.clock.today(), "demo") for fact in MADE_UP_FACTS]
    app.feature(MemoryFeature).memory.edit(lambda edit: list(map(edit.add, facts)), for_model=False)

    async def run_jobs() -> bool:
        await app.scheduler.run_wanted()
        terminal.print_outbox()
        return False

    async def run() -> None:
        with listen(0) as listening, suppress(asyncio.CancelledError):
            work = asyncio.gather(serve(app, listening), app.outbox.wakeup.serve(run_jobs, 1))
            for number in (signal.SIGTERM, signal.SIGINT):
                asyncio.get_running_loop().add_signal_handler(number, work.cancel)
            link = app.feature(DashboardFeature).dashboard_keys.new_link(listening.getsockname()[1])
            print(
                f"Open the dashboard with this link, which works once. Ctrl-C ends the demo.\n{link}",
                flush=True,
            )
            await work

    asyncio.run(run())
