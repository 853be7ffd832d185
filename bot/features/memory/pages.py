"""The facts, read and changed as for a model, so that a private memory folder stays off the screen."""

from collections.abc import Callable
from math import ceil
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Form, Query, Response

from bot.dashboard.site import Here, Site
from bot.dashboard_part import DashboardPart
from services.core import Unavailable
from services.memory.edits import Edit
from services.memory.fact import HEADINGS, MAX_STATEMENT_CHARACTERS, OUTSIDE_TABLES, Fact, tidy_statement
from services.memory.search import search_facts
from services.memory.store import Memory, Withheld
from services.memory.wording import by_weight, describe_steps

FACTS_A_PAGE = 50


def memory_pages(memory: Memory) -> DashboardPart:
    routes = APIRouter()

    @routes.get("/memory")
    def show(
        site: Here,
        q: Annotated[str, Query(max_length=MAX_STATEMENT_CHARACTERS)] = "",
        topic: str = "",
        page: int = 1,
    ) -> Response:
        try:
            facts, withheld = memory.shown(for_model=True), ""
        except (Withheld, Unavailable) as error:
            facts, withheld = [], str(error)
        found = search_facts(facts, q) if q.strip() else by_weight(facts)
        chosen = [fact for fact in found if topic in ("", fact.topic)]
        pages = ceil(len(chosen) / FACTS_A_PAGE)
        page = max(1, min(page, pages))  # The last page may have been emptied since.
        return site.page(
            "memory",
            facts=chosen[(page - 1) * FACTS_A_PAGE :][:FACTS_A_PAGE],
            number=page,
            pages=pages,
            counts={name: sum(fact.topic == name for fact in found) for name in HEADINGS},
            by_hand=OUTSIDE_TABLES,
            path=memory.path,
            withheld=withheld,
            q=q,
            topic=topic,
        )

    def apply(site: Site, handle: str, change: Callable[[Edit, Fact], object]) -> Response:
        response = site.notice(describe_steps(memory.edit_shown(handle, change, for_model=True)))
        response.headers["HX-Trigger"] = "facts"
        return response

    @routes.post("/memory/{handle}/correct")
    def correct(site: Here, handle: str, text: Annotated[str, Form()] = "") -> Response:
        return apply(site, handle, lambda edit, fact: edit.correct(fact, tidy_statement(text)))

    @routes.post("/memory/{handle}/forget")
    def forget(site: Here, handle: str) -> Response:
        return apply(site, handle, lambda edit, fact: edit.forget(fact))

    return DashboardPart(Path(__file__).parent, [routes], {"memory": "M6 4h12v17l-6-4.5L6 21z"})
