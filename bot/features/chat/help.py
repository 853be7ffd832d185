from bot.command import Command
from bot.dispatch import Dispatcher
from config import Settings
from services.core import literal


def start(pairing_code: str, *, settings: Settings) -> str:
    chat = (
        "Tell me about your day and I will put it in your daily note. Ask about your notes, sleep or HRV "
        "and I will look."
        if settings.llm_model
        else "No model is set up yet, so I save whatever you send in your daily note."
    )
    return (
        f"Hello, I am Dayward. Type, or send a voice note. {chat}\n\n"
        f"Your briefing comes at {settings.briefing_time:%H:%M} each morning. /help lists the commands."
    )


def list_commands(_: str, *, dispatcher: Dispatcher) -> str:
    lines = (f"/{literal(name)} – {command.description}" for name, command in dispatcher.commands.items())
    return "Type, or send a voice note. The commands are:\n\n" + "\n".join(lines)


START = Command(name="start", description="What I can do", run=start)
HELP = Command(name="help", description="List the commands", run=list_commands)
