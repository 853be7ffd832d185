import re
import sqlite3
from contextlib import closing
from itertools import pairwise

from assistant.gate import Gate
from assistant.own_skills import OwnSkills
from assistant.tool import Effect, Outcome, Tool
from assistant.turn import Turn
from services.mcp.servers import McpServers
from services.trust import Trust

MOST_LOADED = 4
_FILLER = re.compile(
    r"\b(a|an|and|are|can|do|does|for|from|i|in|is|it|me|my|of|on|or|owner|s|that|the|this|to|with)\b"
)
_SAME_VERBS = (
    {"add", "create", "new", "make"},
    {"change", "edit", "update", "correct", "fix"},
    {"delete", "remove", "cancel", "forget"},
    {"list", "show"},
    {"log", "record"},
    {"search", "find", "look"},
)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def _scores(query: str, tools: dict[str, Tool]) -> dict[str, float]:
    """BM25 over word stems, best first. A word counts most in a tool's name."""
    typed = _words(_FILLER.sub(" ", query[:500].lower()))
    words = {*typed, *map("".join, pairwise(typed))}  # "time zone" is also "timezone"
    words = words.union(*(verbs for verbs in _SAME_VERBS if verbs & words))
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE tools USING fts5(name, keywords, description, tokenize=porter)")
        rows = [(name, tool.keywords, tool.description) for name, tool in tools.items()]
        db.executemany("INSERT INTO tools VALUES (?, ?, ?)", rows)
        any_word = " OR ".join(f'"{word}"' for word in words or [""])
        return dict(
            db.execute("SELECT name, -bm25(tools, 4, 2, 1) FROM tools(?) ORDER BY 2 DESC", [any_word])
        )


def _choose(query: str, tools: dict[str, Tool]) -> list[str]:
    if named := [name for name in dict.fromkeys(re.findall(r"[\w-]+", query)) if name in tools]:
        return named
    scores = _scores(query, tools)
    # Loading a server's tool taints the turn, so beside a match of ours the query must name the server.
    ours = max((score for name, score in scores.items() if not tools[name].declaration), default=0)
    scores = {
        name: score
        for name, score in scores.items()
        if not tools[name].declaration or not ours or set(_words(tools[name].keywords)) <= set(_words(query))
    }
    return [name for name, score in scores.items() if score > max(scores.values()) / 2][:MOST_LOADED]


async def search_tools(
    query: str, *, gate: Gate, turn: Turn, mcp: McpServers, own_skills: OwnSkills
) -> Outcome:
    """Load tools for: web, shopping, calendar, reminders, messages, mail, Mac, vault, facts, food, medicine,
    charts, statistics, experiments, MCP. Say the task in a few English words."""
    await mcp.learn_tools()
    await own_skills.refresh()
    available = gate.available()
    tools = {name: tool for name, tool in available.items() if not tool.always_loaded}
    if query.strip() in available.keys() - tools.keys():
        return Outcome(f"You can already call {query.strip()}.")
    found = _choose(query, tools)
    turn.loaded_tools.update(found)
    ours = ", ".join(name for name, tool in tools.items() if not tool.declaration)
    text = (
        f"You can now call: {', '.join(found)}."
        if found
        else f"Nothing matches. Search by name to load one of these: {ours}."
    )
    if mcp.servers:
        servers = (f"{name}{' (down)' * bool(server.problem)}" for name, server in mcp.servers.items())
        text += f"\nFor an MCP server's tools, search for its name and the task: {', '.join(servers)}."
    return Outcome(text, Trust.FOREIGN if any(tools[name].declaration for name in found) else Trust.OWNER)


SEARCH_TOOLS = Tool(run=search_tools, effect=Effect.READ, activity="Looking for a tool", always_loaded=True)
