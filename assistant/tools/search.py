import asyncio
from datetime import date

from assistant.tool import Effect, Outcome, Skill, Tool
from assistant.tools.search_results import search_outcome
from services.core.corpus import Hit
from services.memory.fact import Fact
from services.memory.store import Memory
from services.search.index import Index
from services.search.scope import Scope, period_between

MAX_RESULTS = 20


def _heading(hit: Hit, facts: dict[str, Fact]) -> str:
    """For a fact, when it was said. For any other hit, the name by which another tool can open it."""
    if hit.kind == "fact" and (fact := facts.get(hit.key)):
        days = " to ".join(dict.fromkeys(filter(None, [fact.first_seen, fact.last_seen])))
        parts = ["fact", days and f"said {days}", fact.sources]
    else:
        parts = [hit.kind, hit.path or ("" if hit.kind.endswith("chat") else hit.key), str(hit.day or "")]
    return ", ".join(filter(None, parts))


def search_skill(index: Index, memory: Memory) -> Skill:
    async def semantic_search(
        query: str, limit: int = 5, date_from: date | None = None, date_to: date | None = None
    ) -> Outcome:
        """In notes, facts and chats. Takes #tag, folder:X, show:all/newest."""
        scope = Scope(period=period_between(date_from, date_to))
        results = await index.look_up(query, max(1, min(limit, MAX_RESULTS)), scope)
        if not results.hits:
            return Outcome("Nothing was found.")
        has_facts = any(hit.kind == "fact" for hit in results.hits)
        facts = await asyncio.to_thread(memory.findable) if has_facts else {}
        return search_outcome(results, lambda hit: _heading(hit, facts))

    tool = Tool(
        semantic_search,
        Effect.READ,
        "Searching",
        always_loaded=True,
        rare_arguments=("limit",),
        keywords="more results",
    )
    return Skill("semantic_search", [tool])
