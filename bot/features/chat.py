"""The commands and buttons that steer the conversation itself."""

from assistant.chat.conversation import REPLY_TOPIC, SAVE_ACTION
from assistant.tools.chat import UNDO_TOOLS, stubs_skill
from bot.command import Command, Invocation, Reply, Tap
from bot.core import Core
from bot.feature import Feature
from scheduled_tasks.chat import card_jobs
from services.core import literal


async def approve(call: Invocation) -> None:
    """The action's id, and after a colon which of the card's choices."""
    await call.channel.gate.approve(*map(int, call.text.split(":")))


async def undo(call: Invocation) -> None:
    await call.channel.gate.undo(int(call.text))


async def claim(call: Invocation) -> None:
    await call.channel.gate.claim(int(call.text))


def cancel(call: Invocation) -> Reply:
    channel = call.channel
    # Whatever is interrupted says so itself, once it has really stopped.
    if (
        channel.forms.close("Cancelled.")
        or channel.foreground.interrupt()
        or channel.gate.cancel_countdowns()
    ):
        return None
    if parts := channel.inbox.last_message_if_waiting():
        channel.inbox.begin_turn(parts)
        channel.inbox.finish_turn(parts)
        return "Stopped before I began on your last message. /retry takes it up after all."
    return "Nothing is running."


def retry(call: Invocation) -> Reply:
    return None if call.channel.inbox.repeat_last_turn() else "There is no finished message to try again."


def resend(call: Invocation) -> Reply:
    outbox = call.channel.outbox
    return None if outbox.unpark() else outbox.latest(REPLY_TOPIC) or "There is no reply to send again."


async def save(call: Invocation) -> Reply:
    return await call.channel.conversation.save(int(call.text))


def list_commands(call: Invocation) -> str:
    lines = (
        f"/{literal(name)} – {command.description}"
        for name, command in call.channel.dispatcher.commands.items()
    )
    return "Type, or send a voice note. The commands are:\n\n" + "\n".join(lines)


def setup(core: Core) -> Feature:
    def new(_: Invocation) -> str:
        core.history.start_conversation()
        return "New conversation. Your notes stay as they are."

    def start(_: Invocation) -> str:
        chat = (
            "Tell me about your day and I will put it in your daily note. Ask about your notes, sleep or HRV "
            "and I will look."
            if core.settings.llm_model
            else "No model is set up yet, so I save whatever you send in your daily note."
        )
        return (
            f"Hello, I am Dayward. Type, or send a voice note. {chat}\n\n"
            f"Your briefing comes at {core.settings.briefing_time:%H:%M} each morning."
            " /help lists the commands."
        )

    return Feature(
        skills=[stubs_skill(core.history), UNDO_TOOLS],
        commands=[
            Tap("claim", claim),
            Tap("approve", approve, once=True),
            Tap("reject", lambda call: call.channel.gate.reject(int(call.text)), once=True),
            Tap("undo", undo, once=True),
            Tap(SAVE_ACTION, save, once=True),
            Command("cancel", "Stop what I am working on", cancel),
            Command("new", "Start a new conversation", new),
            Command("retry", "Answer my last message again", retry),
            Command("resend", "Send the last reply again", resend),
            Tap("answer", lambda call: call.channel.forms.choose(call.text), once=True),
            Command("start", "What I can do", start, takes_text=True),
            Command("help", "List the commands", list_commands),
        ],
        jobs=card_jobs(core.channel.gate),
    )
