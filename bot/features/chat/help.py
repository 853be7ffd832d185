from dataclasses import dataclass

from bot.command import Command, Invocation, Tap
from config import Settings
from services.core import literal


def list_commands(call: Invocation) -> str:
    lines = (
        f"/{literal(name)} – {command.description}"
        for name, command in call.channel.dispatcher.commands.items()
    )
    return "Type, or send a voice note. The commands are:\n\n" + "\n".join(lines)


@dataclass
class HelpCommands:
    settings: Settings

    def start(self, _: Invocation) -> str:
        chat = (
            "Tell me about your day and I will put it in your daily note. Ask about your notes, sleep or HRV "
            "and I will look."
            if self.settings.llm_model
            else "No model is set up yet, so I save whatever you send in your daily note."
        )
        return (
            f"Hello, I am Dayward. Type, or send a voice note. {chat}\n\n"
            f"Your briefing comes at {self.settings.briefing_time:%H:%M} each morning."
            " /help lists the commands."
        )

    def commands(self) -> list[Command | Tap]:
        return [
            Command("start", "What I can do", self.start, takes_text=True),
            Command("help", "List the commands", list_commands),
        ]
