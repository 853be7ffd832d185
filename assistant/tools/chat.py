"""Opening a stub, and taking back what was just done, for "scrap that"."""

import re
from datetime import timedelta
from sqlite3 import Row

from assistant.actions import card_of
from assistant.gate import Gate
from assistant.tool import Effect, Outcome, Plan, Skill, Tool, TurnChannel
from assistant.turn import Turn
from services.core import DaywardError, Trust, shorten
from services.core.history import History
from services.core.matching import key_words, share_found

REACH = timedelta(days=1)
CALL_CHARACTERS = 120
_FILLER = re.compile(r"(?i)\b(one|last|latest|thing|this|that|just|earlier|today|about|for)\b")
_OTHER_NAMES = {"log_daily_note": "entry diary", "set_reminder": "task todo", "log_intake": "meal dose pill"}
HELD = ("waiting", "counting")


def stubs_skill(history: History) -> Skill:
    async def open_stub(ref: int) -> Outcome:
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

    tool = Tool(open_stub, Effect.READ, "Rereading an earlier message", keywords="briefing history")
    return Skill("stubs", [tool], default="always")


def _can_go(row: Row, gate: Gate) -> bool:
    tool = gate.tools.get(row["tool"])
    return row["state"] in HELD or bool(row["state"] == "done" and tool and tool.undo)


def _described(row: Row) -> str:
    return f"{row['tool'].replace('_', ' ')} {_OTHER_NAMES.get(row['tool'], '')} {row['request']}"


def _call_of(row: Row) -> str:
    """What a command or a button stored has reached no model, and may be in a private folder."""
    is_from_chat = row["turn"].startswith("turn:")
    return f"{row['tool']} {shorten(row['request'], CALL_CHARACTERS)}" if is_from_chat else str(row["tool"])


async def plan_undo(words: str = "", *, turn: Turn, channel: TurnChannel) -> Plan:
    rows = [row for row in channel.gate.actions.to_take_back(turn, turn.at - REACH) if row["tool"] != "undo"]
    rows = [row for row in rows if row["state"] not in ("undone", "rejected", "expired")]
    if rows and key_words(words := _FILLER.sub("", words)):
        rows = [row for row in rows if share_found(words, _described(row)) == 1][:1]
        if not rows:
            raise DaywardError("Nothing that I did in the last day has all of those words.")
    # Never an older action in place of one that cannot be taken back.
    latest = [row for row in rows if row["turn"] == rows[0]["turn"]]
    if not (chosen := [row for row in latest if _can_go(row, channel.gate)]):
        raise DaywardError("That cannot be taken back." if latest else "There is nothing to take back.")
    card = "\n\n".join(["**Take this back?**", *map(card_of, chosen)])
    trust = Trust.of(*(row["card_trust"] for row in chosen))
    return Plan({"actions": [row["id"] for row in chosen]}, card=card, card_trust=trust)


async def undo(actions: list[int], *, channel: TurnChannel) -> Outcome:
    """Your last action, or one with these words."""
    gate, lines = channel.gate, []
    rows = [gate.actions.get(action_id) for action_id in actions]
    for row in rows:
        lines.append((await gate.take_back(row["id"])).text)
        if row["state"] in HELD or not gate.tools[row["tool"]].undo_names_it:
            lines[-1] += f" Taken back:\n\n{card_of(row)}\n"
    # The model gets its own calls back, as the lines may quote what it has not read.
    calls = "; ".join(map(_call_of, rows))
    return Outcome(
        f"Taken back: {calls}",
        Trust.of(*(row["trust"] for row in rows)),
        "\n".join(lines).strip(),
        receipt_trust=Trust.of(*(row[name] for row in rows for name in ("card_trust", "result_trust"))),
    )


UNDO_TOOLS = Skill(
    "undo",
    [Tool(undo, Effect.CHANGE, "Taking it back", prepare=plan_undo, always_loaded=True)],
    default="always",
)
