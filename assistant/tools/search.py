import asyncio
from datetime import date

from assistant.tool import Effect, Outcome, Skill, Tool
from services.core import Trust, shorten
from services.core.corpus import Hit
from services.memory.fact import Fact
from services.memory.store import Memory
from services.search.index import Index
from services.search.scope import Scope, period_between

MAX_RESULTS = 20
BUDGET_CHARACTERS = 6_000


def _heading(hit: Hit, facts: dict[str, Fact]) -> str:
    """For a fact, when it was said. For any other hit, the name by which another tool can open it."""
    if hit.kind == "fact" and (fact := facts.get(hit.key)):
        days = " to ".join(dict.fromkeys(filter(None, [fact.first_seen, fact.last_seen])))
        parts = ["fact", days and f"said {days}", fact.sources]
    else:
        parts = [hit.kind, hit.path or ("" if hit.kind.endswith("chat") else hit.key), str(hit.day or "")]
    return f"[{', '.join(filter(None, parts))}]"


def search_skill(index: Index, memory: Memory) -> Skill:
    async def semantic_search(
        query: str, limit: int = 5, date_from: date | None = None, date_to: date | None = None
    ) -> Outcome:
        """Search their notes, facts and past chats. #tag or folder:Name narrows it."""
        period = period_between(date_from, date_to)
        hits = await index.find(query, max(1, min(limit, MAX_RESULTS)), Scope(period=period))
        if not hits:
            return Outcome("Nothing was found.")
        facts = await asyncio.to_thread(memory.findable) if any(hit.kind == "fact" for hit in hits) else {}
        share = BUDGET_CHARACTERS // len(hits)
        passages = [f"{_heading(hit, facts)}\n{shorten(hit.text, share)}" for hit in hits]
        if any(len(hit.text) > share for hit in hits):
            passages.append("(… marks a cut. A lower limit gives whole passages.)")
        paths = tuple(dict.fromkeys(hit.path for hit in hits if hit.path))
        return Outcome("\n\n".join(passages), Trust.of(*(hit.trust for hit in hits)), paths=paths)

    tool = Tool(semantic_search, Effect.READ, "Searching", always_loaded=True)
    return Skill("semantic_search", [tool])
