"""/start and /help, which show what the other features declare."""

import asyncio
from itertools import batched

from bot.command import Command, Invocation, Purpose
from bot.core import Core
from bot.feature import Feature
from bot.welcome_step import WelcomeLine, WelcomeStep
from services.core import explain, literal
from services.core.outbox import Message

GREETING = "Hello, I am {}. I keep your diary, and find what your sleep, moods and symptoms go with."


def _read(step: WelcomeStep) -> WelcomeLine | None:
    try:
        return step.read()
    except Exception as error:  # One source's fault must not hide the others.
        return WelcomeLine(f"⚠️ {literal(explain(error))}")


def setup(core: Core) -> Feature:
    async def start(_: Invocation) -> Message:
        steps = core.each(lambda it: it.welcome)()
        read = await asyncio.to_thread(lambda: [(step, line) for step in steps if (line := _read(step))])
        ways = [(step.title, line) for step, line in read if not step.is_goal]
        goals = [(step.title, line) for step, line in read if step.is_goal]
        blocks = [
            GREETING.format(literal(core.personas.current().name)),
            "\n".join(f"{'✅' if it.is_done else '▫️'} **{title}:** {it.text}" for title, it in ways),
            *(f"**{title}:** {it.text}" for title, it in goals),
            "/start shows this again, and /help lists the commands.",
        ]
        rows = [*batched((button for _, it in ways for button in it.buttons), 2, strict=False)]
        rows += [tuple(it.buttons) for _, it in goals if it.buttons]
        return Message("\n\n".join(blocks), tuple(rows))

    def list_commands(_: Invocation) -> str:
        blocks = []
        for purpose, commands in core.commands_by_purpose().items():
            listed = (it for it in commands if not it.skill or core.skills.is_on(it.skill))
            blocks.append(
                "\n".join([f"**{purpose}**", *(f"/{literal(it.name)} – {it.description}" for it in listed)])
            )
        return "\n\n".join(["Type, or send a voice note: most things need no command.", *blocks])

    return Feature(
        commands=[
            Command("start", "What is connected, and what to do next", start, takes_text=True),
            Command("help", "All the commands", list_commands, in_menu=True),
        ],
        purpose=Purpose.CHAT,
    )
