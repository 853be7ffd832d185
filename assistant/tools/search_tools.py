import math
import re

from assistant.gate import Gate
from assistant.tool import Effect, Outcome, Tool
from assistant.turn import Turn

MOST_LOADED = 4


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s")[:5] for word in re.findall(r"[^\W_]{3,}", text.lower())}


async def search_tools(query: str, *, gate: Gate, turn: Turn) -> Outcome:
    """Load further tools, such as for correcting a note. Say in a few English words what you need to do."""
    words = {
        tool.name: _stems(f"{tool.name} {tool.description} {tool.keywords}")
        for tool in gate.tools.values()
        if not tool.always_loaded
    }
    scores = dict.fromkeys(words, 0.0)
    for stem in _stems(query):
        holders = [name for name in words if stem in words[name]]
        for name in holders:
            scores[name] += math.log(1 + len(words) / len(holders))
    best = sorted(scores, key=lambda name: -scores[name])[:MOST_LOADED]
    found = [name for name in best if scores[name] > scores[best[0]] / 2]
    if not found:
        return Outcome(f"Nothing matches. Search by name to load one of these: {', '.join(words)}.")
    turn.loaded_tools.update(found)
    return Outcome(f"You can now call: {', '.join(found)}.")


SEARCH_TOOLS = Tool(run=search_tools, effect=Effect.READ, activity="Looking for a tool", always_loaded=True)
