from datetime import date

from assistant.tool import Effect, Outcome, Tool
from services.life_context.section import Period
from services.search.index import Index
from services.search.scope import Scope
from services.trust import Trust

MOST_RESULTS = 20


async def semantic_search(
    query: str, limit: int = 5, date_from: date | None = None, date_to: date | None = None, *, index: Index
) -> Outcome:
    """Search the owner's notes, facts and past chats by words and meaning. `#tag` or `folder:Name` in
    the query narrows it."""
    period = (
        Period(date_from or date(1900, 1, 1), date_to or date(2200, 1, 1)) if date_from or date_to else None
    )
    hits = await index.find(query, max(1, min(limit, MOST_RESULTS)), Scope(period=period))
    passages = [
        f"[{', '.join(str(part) for part in (hit.kind, hit.path, hit.day) if part)}]\n{hit.text}"
        for hit in hits
    ]
    return Outcome("\n\n".join(passages) or "Nothing was found.", Trust.of(*(hit.trust for hit in hits)))


SEMANTIC_SEARCH = Tool(run=semantic_search, effect=Effect.READ, activity="Searching", always_loaded=True)
