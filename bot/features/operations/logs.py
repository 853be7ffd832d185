import asyncio
from datetime import timedelta

from assistant.runner import TurnRunner
from assistant.turn import Profile, Turn
from bot.command import Command, Reply
from config import Settings
from services.core import Clock, DaywardError, Trust, literal
from services.core.outbox import File, Message, Outbox
from services.operations.env_file import EnvFile
from services.operations.logs import log_tail

SUMMARY = Profile("log_summary", background=True)
USUAL_LINES, MOST_LINES = 100, 5_000
MOST_CHARACTERS = 12_000


async def get_logs(
    typed: str,
    *,
    update_key: str,
    settings: Settings,
    env_file: EnvFile,
    outbox: Outbox,
    runner: TurnRunner,
    clock: Clock,
) -> Reply:
    count = (int(typed) if typed.isdecimal() and len(typed) < 9 else 0) if typed else USUAL_LINES
    if not 1 <= count <= MOST_LINES:
        raise DaywardError(f"Give a number of lines from 1 to {MOST_LINES}, such as /get_logs 200.")
    lines = await asyncio.to_thread(log_tail, settings, count, env_file.secrets())
    if not lines:
        return "The log is empty."
    # It goes first and by itself, as the model may be the very thing that is failing.
    file = File("dayward-log.txt", "\n".join(lines).encode() + b"\n")
    caption = f"Lines from the end of the log: {len(lines)}. Secrets are masked."
    outbox.put(Message(caption, trust=Trust.FOREIGN, topic=update_key, file=file), cooldown=timedelta(days=1))
    if not runner.endpoints:
        return None
    private = [folder.casefold() for folder in settings.private_folders]
    material = "\n".join(line for line in lines if not any(folder in line.casefold() for folder in private))
    turn = Turn(update_key, clock.now(), trust=Trust.FOREIGN)
    try:
        summary = await runner.ask(SUMMARY, turn, f"<log>\n{material[-MOST_CHARACTERS:]}\n</log>")
    except DaywardError as error:
        return f"There is no summary. {literal(str(error))}"
    # As plain text, so that a line planted in the log cannot become a disguised link.
    return Message("\n".join(map(literal, summary.splitlines())), trust=Trust.FOREIGN)


GET_LOGS = Command(name="get_logs", description="Send the end of the log: [LINES]", run=get_logs)
