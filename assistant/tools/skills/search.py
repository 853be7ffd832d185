import re
import sqlite3
from collections import Counter
from contextlib import closing
from itertools import pairwise

from assistant.tool import Effect, Outcome, Skill, Tool, TurnChannel
from assistant.tools.skills.own import OwnSkills
from assistant.transcript import SEARCH_TOOL
from assistant.turn import Turn
from services.core import Trust
from services.mcp.servers import McpServers
from services.search.index import Index

MAX_LOADED, BY_MEANING = 4, 2
MIN_COSINE = 0.3
SIBLING_WEIGHT = 0.8
_FILLER = re.compile(
    r"\b((?:can|could|do|would) you|a|about|an|and|any|are|at|can|did|do|does|for|from|give|has|have|i|in"
    r"|is|it|m|me|my|of|on|or|owner|please|s|some|that|the|this|to|ve|was|what|which|will|with)\b"
)
_SYNONYMS = (
    {"add", "create", "new", "make"},
    {"change", "edit", "update", "correct", "fix"},
    {"delete", "remove", "cancel", "forget"},
    {"list", "show"},
    {"log", "record"},
    {"organise", "organize", "reorganise", "reorganize"},
    {"diary", "journal"},
    {"search", "find", "look"},
)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def _scores(query: str, tools: dict[str, Tool]) -> dict[str, float]:
    """BM25 over word stems, best first. A word counts most in a tool's name."""
    typed = _words(_FILLER.sub(" ", query[:500].lower()))
    words = {*typed, *map("".join, pairwise(typed))}  # "time zone" is also "timezone"
    words = words.union(*(group for group in _SYNONYMS if group & words))
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE tools USING fts5(name, keywords, description, tokenize=porter)")
        rows = [(name, f"{tool.skill} {tool.keywords}", tool.description) for name, tool in tools.items()]
        db.executemany("INSERT INTO tools VALUES (?, ?, ?)", rows)
        # The first word is mostly the verb, and counts twice.
        any_word = " OR ".join(f'"{word}"' for word in [*words, *typed[:1]] or [""])
        return dict(
            db.execute("SELECT name, -bm25(tools, 4, 2, 1) FROM tools(?) ORDER BY 2 DESC", [any_word])
        )


def _choose(query: str, tools: dict[str, Tool]) -> list[str]:
    scores = _scores(query, tools)
    # Loading a server's tool taints the turn, so beside a match of ours the query must name the server.
    ours = max((score for name, score in scores.items() if not tools[name].declaration), default=0)
    scores = {
        name: score
        for name, score in scores.items()
        if not tools[name].declaration or not ours or set(_words(tools[name].keywords)) <= set(_words(query))
    }
    # The tools of a skill share their words, so the best skill would leave no room for the runner-up.
    seen, ranked = Counter[str | None](), {}
    for name, score in scores.items():
        if score > max(scores.values()) / 2:
            ranked[name] = score * SIBLING_WEIGHT ** seen[tools[name].skill]
            seen[tools[name].skill] += 1
    return sorted(ranked, key=lambda name: -ranked[name])[:MAX_LOADED]


async def _by_meaning(query: str, tools: dict[str, Tool], index: Index) -> list[str]:
    """For wording that no keyword foresaw. Never a server's tool, which would taint the turn."""
    gists = {
        name: f"{tool.activity}. {tool.description.partition('. ')[0]} {tool.keywords}"
        for name, tool in tools.items()
        if not tool.declaration
    }
    closest = await index.model.closest(query[:500], gists) if index.model else []
    return [name for name, cosine in closest[:BY_MEANING] if cosine >= MIN_COSINE]


def tool_search_skill(mcp: McpServers, own_skills: OwnSkills, index: Index) -> Skill:
    async def search_tools(query: str, *, turn: Turn, channel: TurnChannel) -> Outcome:
        """Load tools: vault files, export, shopping, time zone, Mac, habits, documents, old chats, work,
        MCP, or rarer arguments. Use English."""
        await mcp.learn_tools()
        await own_skills.refresh()
        available = channel.gate.available()
        tools = {
            name: tool for name, tool in available.items() if tool.rare_arguments or not tool.always_loaded
        }
        if query.strip() in available.keys() - tools.keys():
            return Outcome(f"You can already call {query.strip()}.")
        named = [name for name in re.findall(r"[\w-]+", query) if name in tools]
        matched = named or _choose(query, tools)
        found = list(dict.fromkeys(named or matched + await _by_meaning(query, tools, index)))
        turn.loaded_tools.update(found)
        ours = ", ".join(name for name, tool in tools.items() if not tool.declaration)
        text = f"You can now call: {', '.join(found)}." if found else "No further tool fits that."
        everyday = {
            name: tool for name, tool in available.items() if tool.always_loaded and name != SEARCH_TOOL
        }
        if not named and (best := _choose(query, everyday | tools)[:1]) and best[0] in everyday:
            text += (
                f" {best[0]} now shows all its arguments."
                if best[0] in found
                else f" You already have {best[0]}."
            )
        elif not matched:
            text += (
                f" If none of these does it either, say that you cannot; else search for its name: {ours}."
            )
        skills = {tools[name].skill for name in found if not tools[name].declaration}
        if related := [name for name, tool in tools.items() if tool.skill in skills and name not in found]:
            text += f" Search by name for these related ones: {', '.join(related)}."
        if mcp.servers:
            servers = (f"{name}{' (down)' * bool(server.problem)}" for name, server in mcp.servers.items())
            text += f"\nFor an MCP server's tools, search for its name and the task: {', '.join(servers)}."
        return Outcome(
            text, Trust.FOREIGN if any(tools[name].declaration for name in found + related) else Trust.OWNER
        )

    tool = Tool(search_tools, Effect.READ, "Looking for a tool", always_loaded=True)
    return Skill("search_tools", [tool], default="always")
