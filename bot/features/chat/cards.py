"""The buttons on approval cards and receipts. The gate sends the answers."""

from assistant.gate import Gate
from bot.command import Tap


async def approve(argument: str, *, gate: Gate) -> None:
    """The action's id, and after a colon which of the card's choices."""
    await gate.approve(*map(int, argument.split(":")))


def reject(action_id: str, *, gate: Gate) -> None:
    gate.reject(int(action_id))


async def undo(action_id: str, *, gate: Gate) -> None:
    await gate.undo(int(action_id))


async def claim(action_id: str, *, gate: Gate) -> None:
    await gate.claim(int(action_id))


CLAIM = Tap(action="claim", run=claim)
APPROVE = Tap(action="approve", run=approve, once=True)
REJECT = Tap(action="reject", run=reject, once=True)
UNDO = Tap(action="undo", run=undo, once=True)
