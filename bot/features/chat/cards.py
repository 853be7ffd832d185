"""The buttons on approval cards and receipts. The gate sends the answers."""

from bot.command import Command, Invocation, Tap


async def approve(call: Invocation) -> None:
    """The action's id, and after a colon which of the card's choices."""
    await call.channel.gate.approve(*map(int, call.text.split(":")))


def reject(call: Invocation) -> None:
    call.channel.gate.reject(int(call.text))


async def undo(call: Invocation) -> None:
    await call.channel.gate.undo(int(call.text))


async def claim(call: Invocation) -> None:
    await call.channel.gate.claim(int(call.text))


CARDS_COMMANDS: list[Command | Tap] = [
    Tap("claim", claim),
    Tap("approve", approve, once=True),
    Tap("reject", reject, once=True),
    Tap("undo", undo, once=True),
]
