"""Scoring passages by their words, and joining that with their meaning."""

import heapq
import json
import math
import struct
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta

from services.life_context.section import Period
from services.search.corpus import Hit
from services.search.scope import Scope
from services.search.store import Store
from services.search.terms import weighted_terms
from services.trust import Trust

CANDIDATES = 40
P = dict(budget=6000, cand=40, mean=.08, prev=.2, next=.2, doc=.5, period=.4, b=.1, idfp=1, norm=0, late=0)


@dataclass(frozen=True)
class Wording:
    """How much of the query's wording each passage and each document holds, from 0 to 1."""

    passages: dict[int, float]
    documents: dict[int, float]
    among: int
    """The number of passages in the index."""


@dataclass(frozen=True)
class Meaning:
    vector: list[float]
    nearest: list[int]
    """Ids of passages."""
    mean: float
    spread: float
    """With `mean`, describes the query's cosines to the index at large, which differ between models."""


def match_words(store: Store, query: str, scope: Scope) -> Wording:
    weights = weighted_terms(query)
    total = store.size()
    frequency = store.frequencies(weights)
    worth = {
        term: weight * math.log(1 + (total - min(frequency[term], total) + 0.5) / (frequency[term] + 0.5)) ** P["idfp"]
        for term, weight in weights.items()
    }
    # The commonest terms say least and cost most, so a large index leaves them out.
    room, chosen = P["budget"] * (20 if scope.narrow else 1), []
    for term in sorted((term for term in weights if frequency[term]), key=lambda term: frequency[term] / weights[term]):
        if frequency[term] <= room or not chosen:
            chosen.append(term)
            room -= frequency[term]
    condition, values = scope.condition()
    join = f"CROSS JOIN documents ON documents.id = words.rowid >> 20 AND {condition}" * (scope != Scope())
    postings = store.all(
        f"""SELECT wanted.value, (SELECT json_group_array(id) FROM (
                SELECT words.rowid AS id FROM words {join} WHERE words MATCH '"' || wanted.value || '"'
                ORDER BY words.rowid DESC LIMIT {P["budget"]}))
            FROM json_each(?) AS wanted""",
        *values,
        json.dumps(chosen, ensure_ascii=False),
    )
    whole = sum(worth.values())
    wording = Wording(defaultdict(float), defaultdict(float), total)
    for term, listed in postings:
        share, ids = worth[term] / whole, json.loads(listed)
        for passage in ids:
            wording.passages[passage] += share
        for document in {passage >> 20 for passage in ids}:
            wording.documents[document] += share
    return wording


def rank(store: Store, wording: Wording, meaning: Meaning | None, favoured: Period | None, limit: int) -> list[Hit]:
    """The best first; more than `limit`, if there are."""
    by_words = wording.passages
    leading = heapq.nlargest(max(CANDIDATES, limit), by_words, key=by_words.__getitem__)
    best = by_words[leading[0]] if leading else 1
    candidates = {*leading, *(meaning.nearest if meaning else ())}
    if meaning:
        candidates |= {passage + step for passage in leading[:10] for step in (-1, 1)}
    rows = store.all(
        """SELECT passages.id, documents.key, kind, documents.path, day, trust, text, vector FROM json_each(?) AS wanted
           CROSS JOIN passages ON passages.id = wanted.value CROSS JOIN documents ON documents.id = passages.id >> 20
           LEFT JOIN vectors ON vectors.id = vector_id""",
        json.dumps(list(candidates)),
    )
    cosines = {
        row[0]: math.sumprod(meaning.vector, struct.unpack(f"{len(meaning.vector)}e", row["vector"]))
        for row in rows
        if meaning and row["vector"]
    }
    hits = []
    for passage, key, kind, path, written, trust, text, _ in rows:
        overlap, day = by_words.get(passage, 0), written and date.fromisoformat(written)
        words = (
            overlap / (1 - P["b"] + P["b"] * len(text) / 300)
            + P["prev"] * by_words.get(passage - 1, 0)
            + P["next"] * by_words.get(passage + 1, 0)
            + P["doc"] * wording.documents.get(passage >> 20, 0)
        )
        score = words / best ** (1 - P["norm"])
        if meaning:
            score += P["mean"] * ((cosines[passage] - meaning.mean) / meaning.spread if passage in cosines else 2)
        if favoured and day and favoured.first <= day <= favoured.last + timedelta(P["late"]):
            score += P["period"]
        hits.append(Hit(key, kind, path, text, score, cosines.get(passage), day, Trust(trust), overlap))
    return sorted(hits, key=lambda hit: (hit.score, hit.day or date.min), reverse=True)
