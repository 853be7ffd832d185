"""Scoring passages by their words, and joining that with their meaning."""

import heapq
import json
import math
import struct
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

from services.life_context.section import Period
from services.search.corpus import Hit
from services.search.scope import Scope
from services.search.store import Store
from services.search.terms import weighted_terms
from services.trust import Trust

CANDIDATES = 40
_POSTINGS_READ = 6000
# What a passage's score is made of: the query's wording in it, around it and in its document, and so on.
_OWN, _AROUND, _DOCUMENT, _MEANING, _PERIOD, _BREVITY = 0.35, 0.7, 0.2, 0.12, 0.35, 0.08
_NEAR = range(-2, 3)
_BRIEF = 200
_OUTSIDE = 1.1  # A little less than a note with the same words gets.


@dataclass(frozen=True)
class Wording:
    """How much of the query's wording each passage and each document holds, from 0 to 1."""

    shares: list[float]
    """Of each term."""
    terms: dict[int, int]
    """For each passage, a bit for each term that it holds."""
    passages: dict[int, float]
    documents: dict[int, float]

    def score(self, passage: int) -> float:
        """An answer often stands beside the words that it answers."""
        held, around = 0, 0.0
        for step in _NEAR:
            held |= self.terms.get(passage + step, 0)
        while held:
            around += self.shares[place := held.bit_length() - 1]
            held ^= 1 << place
        own, document = self.passages.get(passage, 0), self.documents.get(passage >> 20, 0)
        return _OWN * own + _AROUND * around + _DOCUMENT * document


@dataclass(frozen=True)
class Meaning:
    vector: list[float]
    nearest: list[int]
    """Ids of passages."""
    mean: float
    spread: float
    """With `mean`, describes the query's cosines to the index at large, which differ between models."""

    def standing(self, cosine: float | None) -> float:
        """In standard deviations, capped so that an exact match wins. Without a vector, a fair guess."""
        return 2 if cosine is None else 10 * math.tanh((cosine - self.mean) / self.spread / 10)


def match_words(store: Store, query: str, scope: Scope) -> Wording:
    weights = weighted_terms(query)
    total = store.size()
    frequency = store.frequencies(weights)
    worth = {
        term: weight * math.log((total + 1) / (min(frequency[term], total) + 0.5)) ** 1.3
        for term, weight in weights.items()
    }
    # The commonest terms say least and cost most, so a large index leaves them out.
    room = _POSTINGS_READ * (20 if scope.narrow else 1)
    chosen: list[str] = []
    for term in sorted(
        (term for term in weights if frequency[term]), key=lambda term: frequency[term] / weights[term]
    ):
        if frequency[term] <= room or not chosen:
            chosen.append(term)
            room -= frequency[term]
    condition, values = scope.condition()
    join = f"CROSS JOIN documents ON documents.id = words.rowid >> 20 AND {condition}" * (scope != Scope())
    postings = store.all(
        f"""SELECT wanted.value, (SELECT json_group_array(id) FROM (
                SELECT words.rowid AS id FROM words {join} WHERE words MATCH '"' || wanted.value || '"'
                ORDER BY words.rowid DESC LIMIT {_POSTINGS_READ}))
            FROM json_each(?) AS wanted""",
        *values,
        json.dumps(chosen, ensure_ascii=False),
    )
    whole = sum(worth.values())
    wording = Wording([], defaultdict(int), defaultdict(float), defaultdict(float))
    for term, listed in postings:
        share, ids = worth[term] / whole, json.loads(listed)
        bit = 1 << len(wording.shares)
        wording.shares.append(share)
        for passage in ids:
            wording.terms[passage] |= bit
            wording.passages[passage] += share
        for document in {passage >> 20 for passage in ids}:
            wording.documents[document] += share
    return wording


def blend(indexed: list[Hit], outside: list[Hit], limit: int) -> list[Hit]:
    """A large archive has a match for anything, so it leaves half the places to the index."""
    places = max((limit + 1) // 2, limit - len(indexed))
    scaled = [replace(hit, score=_OUTSIDE * hit.score) for hit in outside[:places]]
    return sorted(indexed + scaled, key=lambda hit: -hit.score)[:limit]


def rank(
    store: Store, scope: Scope, wording: Wording, meaning: Meaning | None, favoured: Period | None, limit: int
) -> Iterator[Hit]:
    """The best first; more than `limit`, if there are."""
    by_words = wording.passages
    leading = heapq.nlargest(max(CANDIDATES, limit), by_words, key=by_words.__getitem__)
    # A passage with none of the words is a hit only if the model has a say.
    beside = {passage + step for passage in leading for step in _NEAR} if meaning else leading
    scores = {passage: wording.score(passage) for passage in beside}
    scores = {
        passage: scores[passage]
        for passage in heapq.nlargest(len(leading) * 3 // 2, scores, key=scores.__getitem__)
    }
    scores |= {passage: wording.score(passage) for passage in (meaning.nearest if meaning else ())}
    condition, values = scope.condition()
    rows = store.all(
        f"""SELECT passages.id, documents.key, kind, documents.path, day, trust, text, vector
           FROM json_each(?) AS wanted CROSS JOIN passages ON passages.id = wanted.value
           CROSS JOIN documents ON documents.id = passages.id >> 20
           LEFT JOIN vectors ON vectors.id = vector_id WHERE {condition}""",
        json.dumps([*scores]),
        *values,
    )
    cosines = {
        row["id"]: math.sumprod(meaning.vector, struct.unpack(f"{len(meaning.vector)}e", row["vector"]))
        for row in rows
        if meaning and row["vector"]
    }
    for row in rows:
        passage = row["id"]
        # A passing remark in a longer text says little, however well it matches.
        if passage % (1 << 20):
            scores[passage] += _BREVITY * math.log(min(len(row["text"].encode()), _BRIEF) / _BRIEF)
        if meaning:
            scores[passage] += _MEANING * meaning.standing(cosines.get(passage))
        if favoured and str(favoured.first) <= (row["day"] or "") <= str(favoured.last):
            scores[passage] += _PERIOD
    rows.sort(key=lambda row: (scores[row["id"]], row["day"] or ""), reverse=True)
    for passage, key, kind, path, written, trust, text, _ in rows:
        day = date.fromisoformat(written) if written else None
        yield Hit(
            key,
            kind,
            path,
            text,
            scores[passage],
            cosines.get(passage),
            day,
            Trust(trust),
            by_words.get(passage, 0),
        )
