import asyncio
from dataclasses import dataclass
from datetime import timedelta

from assistant.turn import Profile, Turn
from bot.command import Command, Invocation, Reply, Tap
from config import Settings
from services.core import Clock, DaywardError, Trust, literal
from services.core.outbox import File, Message
from services.operations.env_file import EnvFile
from services.operations.logs import log_tail

SUMMARY = Profile("log_summary", background=True)
USUAL_LINES, MAX_LINES = 100, 5_000
MAX_CHARACTERS = 12_000


@dataclass
class LogCommands:
    settings: Settings
    env_file: EnvFile
    clock: Clock

    async def get_logs(self, call: Invocation) -> Reply:
        typed = call.text
        count = (int(typed) if typed.isdecimal() and len(typed) < 9 else 0) if typed else USUAL_LINES
        if not 1 <= count <= MAX_LINES:
            raise DaywardError(f"Give a number of lines from 1 to {MAX_LINES}, such as /get_logs 200.")
        lines = await asyncio.to_thread(log_tail, self.settings, count, self.env_file.secrets())
        if not lines:
            return "The log is empty."
        # It goes first and by itself, as the model may be the very thing that is failing.
        file = File("dayward-log.txt", "\n".join(lines).encode() + b"\n")
        caption = f"Lines from the end of the log: {len(lines)}. Secrets are masked."
        call.channel.outbox.put(
            Message(caption, trust=Trust.FOREIGN, topic=call.key, file=file), cooldown=timedelta(days=1)
        )
        if not call.channel.runner.endpoints:
            return None
        private = [folder.casefold() for folder in self.settings.private_folders]
        material = "\n".join(
            line for line in lines if not any(folder in line.casefold() for folder in private)
        )
        turn = Turn(call.key, self.clock.now(), trust=Trust.FOREIGN)
        try:
            summary = await call.channel.runner.ask(
                SUMMARY, turn, f"<log>\n{material[-MAX_CHARACTERS:]}\n</log>"
            )
        except DaywardError as error:
            return f"There is no summary. {literal(str(error))}"
        # As plain text, so that a line planted in the log cannot become a disguised link.
        return Message("\n".join(map(literal, summary.splitlines())), trust=Trust.FOREIGN)

    def commands(self) -> list[Command | Tap]:
        return [Command("get_logs", "Send the end of the log: [LINES]", self.get_logs, takes_text=True)]
