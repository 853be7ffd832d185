"""The facts, read and changed as for a model, so that a private memory folder stays off the screen."""

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Form, Query, Response

from bot.dashboard.site import Here, Site
from services.errors import DaywardError
from services.memory.edits import Edit, most_alike
from services.memory.fact import HEADINGS, LONGEST_STATEMENT, Fact, by_ref, tidy_statement
from services.memory.store import Withheld
from services.memory.wording import by_weight, describe_steps

routes = APIRouter()

SHOWN_FACTS = 100


@routes.get("/memory")
def memory(
    site: Here, q: Annotated[str, Query(max_length=LONGEST_STATEMENT)] = "", topic: str = ""
) -> Response:
    try:
        facts, withheld = site.app.memory.facts(for_model=True), ""
    except Withheld as error:
        facts, withheld = (), str(error)
    found = most_alike(facts, q) if q.strip() else by_weight(facts)
    found = [fact for fact in found if topic in ("", fact.topic)]
    return site.page(
        "memory",
        facts=found[:SHOWN_FACTS],
        more=len(found[SHOWN_FACTS:]),
        counts={name: sum(fact.topic == name for fact in facts) for name in HEADINGS},
        withheld=withheld,
        q=q,
        topic=topic,
    )


def _change(site: Site, ref: str, change: Callable[[Edit, Fact], object]) -> Response:
    if not (fact := by_ref(site.app.memory.facts(for_model=True)).get(ref)):
        raise DaywardError("That fact has been changed or deleted since.")
    response = site.notice(
        describe_steps(site.app.memory.edit(lambda edit: change(edit, fact), for_model=True))
    )
    response.headers["HX-Trigger"] = "facts"
    return response


@routes.post("/memory/{ref}/correct")
def correct(site: Here, ref: str, text: Annotated[str, Form()] = "") -> Response:
    return _change(site, ref, lambda edit, fact: edit.correct(fact.statement, tidy_statement(text)))


@routes.post("/memory/{ref}/forget")
def forget(site: Here, ref: str) -> Response:
    return _change(site, ref, lambda edit, fact: edit.forget(fact.statement))
