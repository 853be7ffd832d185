from datetime import date

from assistant.tool import Effect, Outcome, Tool
from services.search.corpus import Hit
from services.search.index import Index
from services.search.scope import Scope, period_between
from services.trust import Trust

MOST_RESULTS = 20


def _place(hit: Hit) -> str:
    """By which another tool can open it."""
    return hit.path or ("" if hit.kind.endswith("chat") else hit.key)


async def semantic_search(
    query: str, limit: int = 5, date_from: date | None = None, date_to: date | None = None, *, index: Index
) -> Outcome:
    """Search the owner's notes, facts and past chats by words and meaning. `#tag` or `folder:Name` in
    the query narrows it."""
    period = period_between(date_from, date_to)
    hits = await index.find(query, max(1, min(limit, MOST_RESULTS)), Scope(period=period))
    passages = [
        f"[{', '.join(str(part) for part in (hit.kind, _place(hit), hit.day) if part)}]\n{hit.text}"
        for hit in hits
    ]
    return Outcome("\n\n".join(passages) or "Nothing was found.", Trust.of(*(hit.trust for hit in hits)))


SEMANTIC_SEARCH = Tool(run=semantic_search, effect=Effect.READ, activity="Searching", always_loaded=True)
