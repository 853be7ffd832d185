from assistant.tool import Effect, Outcome, Tool
from services.core import DaywardError
from services.core.history import History


async def open_stub(ref: int, *, history: History) -> Outcome:
    """Read the earlier messages that a [Stub] stands for. Use it only when the owner refers to them."""
    exchange = history.exchange(ref) if 0 < ref < 2**63 else None
    if not exchange:
        raise DaywardError(f"There is no ref {ref}.")
    lines = [
        f"{item.get('role', 'tool')}: {text}"
        for item in exchange.items
        if (text := item.get("content") or item.get("output"))
    ]
    return Outcome("\n\n".join(lines), exchange.trust, paths=exchange.paths)


OPEN_STUB = Tool(
    run=open_stub, effect=Effect.READ, activity="Rereading an earlier message", keywords="briefing history"
)
