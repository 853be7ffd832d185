"""Scoring passages by their words, and joining that with their meaning.

The weights were chosen with LoCoMo and XQuAD in view, so other data may score somewhat lower.
"""

import heapq
import json
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

from services.core import Period, Trust
from services.core.corpus import Hit
from services.search.scope import Scope
from services.search.store import Store
from services.search.terms import count_words, weighted_terms

CANDIDATES = 40
_POSTINGS_READ = 6000
# The query's wording counts in a passage, in it with the one before, and in it with all its neighbours.
_OWN, _WITH_PREVIOUS, _AROUND = 0.3, 0.3, 0.7
# So does its meaning, in the passage and in its document's closest one.
_MEANING, _DOCUMENT = 0.12, 0.06
_PERIOD, _LATENESS = 0.35, 0.04
_NEAR = range(-2, 3)
_MAX_POSITION = 20
_LOOKUP_WORDS = 2
_OUTSIDE = 1.1  # A little less than a note with the same words gets.


@dataclass(frozen=True)
class LexicalScore:
    """How much of the query's wording each passage holds, from 0 to 1."""

    is_lookup: bool
    """A word or two, such as a tag or a name, ask for the passages that hold them, not for an answer."""
    shares: list[float]
    """Of each term."""
    terms: dict[int, int]
    """For each passage, a bit for each term that it holds."""
    passages: dict[int, float]

    def score(self, passage: int) -> float:
        """An answer often stands beside the words that it answers, and most often just after them."""
        own, previous, near = self.terms.get(passage, 0), self.terms.get(passage - 1, 0), 0
        if self.is_lookup and not own:
            return 0
        for step in _NEAR:
            near |= self.terms.get(passage + step, 0)
        return (
            (_OWN + _WITH_PREVIOUS + _AROUND) * self.passages.get(passage, 0)
            + (_WITH_PREVIOUS + _AROUND) * self._share(previous & ~own)
            + _AROUND * self._share(near & ~(own | previous))
        )

    def shortlist(self, limit: int, with_neighbours: bool) -> dict[int, float]:
        """The best passages with their scores; more than `limit`, if there are."""
        leading = heapq.nlargest(max(CANDIDATES, limit), self.passages, key=self.passages.__getitem__)
        beside = {passage + step for passage in leading for step in _NEAR} if with_neighbours else leading
        scores = {passage: score for passage in beside if (score := self.score(passage))}
        best = heapq.nlargest(len(leading) * 3 // 2, scores, key=scores.__getitem__)
        return {passage: scores[passage] for passage in best}

    def _share(self, held: int) -> float:
        share = 0.0
        while held:
            share += self.shares[place := held.bit_length() - 1]
            held ^= 1 << place
        return share


@dataclass(frozen=True)
class SemanticScore:
    vector: list[float]
    nearest: list[int]
    """Ids of passages."""
    mean: float
    spread: float
    """With `mean`, describes the query's cosines to the index at large, which differ between models."""

    def cosines(self, stored: dict[int, bytes]) -> dict[int, float]:
        import numpy as np  # Imported late, to save memory until the model is loaded.

        vectors = np.frombuffer(b"".join(stored.values()), np.float16).reshape(-1, len(self.vector))
        cosines = (vectors * np.array(self.vector, np.float32)).sum(axis=1)
        return dict(zip(stored, cosines.tolist(), strict=True))

    def standing(self, cosine: float | None) -> float:
        """The cosine in standard deviations, capped so that an exact match wins. A guess for None."""
        return 2 if cosine is None else 10 * math.tanh((cosine - self.mean) / self.spread / 10)


def match_words(store: Store, query: str, scope: Scope) -> LexicalScore:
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
    present = (term for term in weights if frequency[term])
    for term in sorted(present, key=lambda term: frequency[term] / weights[term]):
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
    wording = LexicalScore(count_words(query) <= _LOOKUP_WORDS, [], defaultdict(int), defaultdict(float))
    for term, listed in postings:
        share, ids = worth[term] / whole, json.loads(listed)
        bit = 1 << len(wording.shares)
        wording.shares.append(share)
        for passage in ids:
            wording.terms[passage] |= bit
            wording.passages[passage] += share
    return wording


def blend(indexed: list[Hit], outside: list[Hit], limit: int) -> list[Hit]:
    """A large archive has a match for anything, so it leaves half the places to the index."""
    places = max((limit + 1) // 2, limit - len(indexed))
    scaled = [replace(hit, score=_OUTSIDE * hit.score) for hit in outside[:places]]
    return sorted(indexed + scaled, key=lambda hit: -hit.score)[:limit]


def rank(
    store: Store,
    scope: Scope,
    wording: LexicalScore,
    shortlist: dict[int, float],
    meaning: SemanticScore | None,
    favoured: Period | None,
) -> Iterator[Hit]:
    """The shortlist and the nearest in meaning, the best first."""
    scores = shortlist | {passage: wording.score(passage) for passage in (meaning.nearest if meaning else ())}
    condition, values = scope.condition()
    query = f"""SELECT passages.id, documents.key, kind, documents.path, day, trust, text, vector
               FROM json_each(?) AS wanted CROSS JOIN passages ON passages.id = wanted.value
               CROSS JOIN documents ON documents.id = passages.id >> 20
               LEFT JOIN vectors ON vectors.id = vector_id WHERE {condition}"""
    rows = store.all(query, json.dumps([*scores]), *values)
    cosines = meaning.cosines({row["id"]: row["vector"] for row in rows if row["vector"]}) if meaning else {}
    closest = {passage >> 20: cosines[passage] for passage in sorted(cosines, key=cosines.__getitem__)}
    for row in rows:
        passage = row["id"]
        # A text tends to name its subject early.
        scores[passage] -= _LATENESS * math.log1p(min(passage % (1 << 20), _MAX_POSITION))
        if meaning:
            scores[passage] += _MEANING * meaning.standing(cosines.get(passage))
            scores[passage] += _DOCUMENT * meaning.standing(closest.get(passage >> 20))
        if favoured and str(favoured.first) <= (row["day"] or "") <= str(favoured.last):
            scores[passage] += _PERIOD
    rows.sort(key=lambda row: (scores[row["id"]], row["day"] or ""), reverse=True)
    for passage, key, kind, path, written, trust, text, _ in rows:
        day = date.fromisoformat(written) if written else None
        cosine, overlap = cosines.get(passage), wording.passages.get(passage, 0)
        yield Hit(key, kind, path, text, scores[passage], cosine, day, Trust(trust), overlap)
