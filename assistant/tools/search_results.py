"""A search's results, worded for the model."""

from collections.abc import Callable
from dataclasses import replace

from assistant.tool import Outcome
from services.core import Trust, shorten
from services.core.corpus import Hit
from services.core.outbox import Message
from services.search.results import SearchResults, is_weak

BUDGET_CHARACTERS = 6_000
MAX_LISTED = 40
SENT_IN_FULL = "Every line has just been sent to this chat, so they need no repeating."


def found_for_model(results: SearchResults, heading: Callable[[Hit], str]) -> Outcome:
    hits = results.hits[:MAX_LISTED]
    share = BUDGET_CHARACTERS // len(hits)
    parts = [f"[{heading(hit)}{', weak match' * is_weak(hit)}]\n{shorten(hit.text, share)}" for hit in hits]
    remarks = [results.footer(hits)]
    if any(len(hit.text) > share for hit in hits):
        remarks.append("… marks a cut. Fewer results come whole.")
    if all(map(is_weak, hits)):
        remarks.append("All are weak: what was asked for is probably not recorded.")
    paths = tuple(dict.fromkeys(hit.path for hit in hits if hit.path))
    text = "\n\n".join([*parts, f"({' '.join(remarks)})"])
    return Outcome(text, Trust.of(*(hit.trust for hit in hits)), paths=paths)


def with_listing(outcome: Outcome, sent: Message) -> Outcome:
    text = f"{outcome.text}\n{SENT_IN_FULL}"
    return replace(outcome, text=text, receipt=sent.text, file=sent.file, receipt_trust=sent.trust)


def search_outcome(results: SearchResults, heading: Callable[[Hit], str]) -> Outcome:
    outcome = found_for_model(results, heading)
    return with_listing(outcome, results.for_owner()) if results.show == "all" and results.lines else outcome
