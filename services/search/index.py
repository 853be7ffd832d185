"""One index for every kind of text, searched by words and by meaning."""

import asyncio
import logging
import shutil
import sqlite3
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import cached_property, partial
from itertools import chain, islice

from config import Settings
from services.core import Clock, DaywardError, Period, Unavailable, explain
from services.core.child import Progress
from services.core.corpus import Corpus, Document, Hit, LazyDocument
from services.core.outages import Outages
from services.core.tasks import spawn
from services.search.lines import matching_lines
from services.search.model import Model, uses_model
from services.search.ranking import CANDIDATES, LexicalScore, blend, match_words, rank
from services.search.reconcile import ReconcileCounts, reconcile
from services.search.results import MAX_LINES, SearchResults, date_order, take_show
from services.search.scope import Scope, take_named_period, take_operators, take_recent_period
from services.search.store import FORMAT, Store, is_damage
from services.vault.files import Vault

log = logging.getLogger(__name__)

MAX_QUERY_CHARACTERS = 1000
MAX_HITS = 1000
WAKE_SECONDS = 5
_WORTH_PROGRESS = 100
_OUTAGE = "search:sources"
# A disk that is unplugged for a moment is not worth a message.
_TELL_OF_ABSENCE_AFTER = timedelta(minutes=15)


def _clean(query: str) -> str:
    return query[:MAX_QUERY_CHARACTERS].encode(errors="replace").decode().strip()


class Index:
    def __init__(
        self,
        corpora: Callable[[], list[Corpus]],
        settings: Settings,
        vault: Vault,
        clock: Clock,
        outages: Outages,
    ) -> None:
        self._vault, self._clock, self._outages, self._declared = vault, clock, outages, corpora
        self.model = Model(settings, clock, outages) if uses_model(settings) else None
        name = self.model.files.folder.name if self.model else "words"
        self._link = settings.dayward_home / "index" / f"{name}-v{FORMAT}"
        self._opened: Store | None = None
        self._replacements = 0
        self._reading: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._behind: dict[str, str] = {}
        """For each kind that has been read, why some of it could not be."""
        self._holds_unset_kinds = True
        self.watched = False
        """Whether something reports the vault's changes."""

    @cached_property
    def corpora(self) -> dict[str, Corpus]:
        # The vault is read first, so that a long history keeps no note waiting.
        return {each.kind: each for each in sorted(self._declared(), key=lambda each: not each.in_vault)}

    @cached_property
    def _waking(self) -> Scope:
        return Scope(tuple(kind for kind, corpus in self.corpora.items() if corpus.wakes_model))

    @cached_property
    def _stale(self) -> dict[str, set[str] | None]:
        """By kind, the keys that have changed, or None for any."""
        return dict.fromkeys(self.corpora)

    def changed(self, kind: str, *keys: str) -> None:
        """These documents, or any of the kind, are new, different or gone. Costs nothing, in any thread.

        The bot takes it up within a second, and elsewhere the next search does.
        """
        if not keys:
            self._stale[kind] = None
        elif (known := self._stale.get(kind, set())) is not None:
            self._stale[kind] = known | set(keys)

    def vault_changed(self, *notes: str) -> None:
        """These notes, or any file."""
        for kind in (kind for kind, corpus in self.corpora.items() if corpus.in_vault):
            self.changed(kind, *notes if kind == "note" else ())
        if self._vault.settings.private_folders and "chat" in self.corpora and not notes:
            self.changed("chat")  # A note that a turn has read may have been moved into one.

    async def refresh(self, *kinds: str, reread: bool = False) -> ReconcileCounts:
        """Make what has changed, in these kinds or in all, searchable by its words."""
        tally, before = ReconcileCounts(), self._replacements
        for kind in kinds or self.corpora:
            async with self._reading[kind]:
                if kind in self._stale and kind in self.corpora:
                    await self._reconcile(self.corpora[kind], self._stale.pop(kind), tally, reread)
        if self._holds_unset_kinds:
            await self._use(partial(self._drop_unset_kinds, tally))
        return tally if self._replacements == before else await self.refresh(*kinds)

    async def search(
        self,
        query: str,
        limit: int = 10,
        *,
        kinds: Collection[str] | None = None,
        audiences: Collection[str] | None = None,
    ) -> list[Hit]:
        """The best passages first, from what is indexed by now. Waits for neither indexing nor the model.

        With `kinds` or `audiences`, no other document is read from the store, whatever the query says.
        """
        if self._stale:
            spawn(self.refresh())
        kinds, audiences = (None if each is None else tuple(each) for each in (kinds, audiences))
        scope = Scope(kinds=kinds, audiences=audiences)
        hits = await self._search(query, limit, scope, 0.1)
        await self._wake_for(self._waking)
        return hits

    async def find(self, query: str, limit: int = 10, scope: Scope = Scope()) -> list[Hit]:  # noqa: B008
        """A search that someone asked for: it takes in the latest changes, and its query can narrow it."""
        return await self._when_current(lambda: self._find(query, limit, scope))

    async def _when_current[R](self, work: Callable[[], Awaitable[R]]) -> R:
        """After the latest changes, and again if the index was replaced meanwhile."""
        if not self.watched:
            self.vault_changed()
        while True:
            if self._stale or any(lock.locked() for lock in self._reading.values()):
                await asyncio.wait([spawn(self.refresh())], timeout=3)
            before = self._replacements
            result = await work()
            if self._replacements == before:
                return result

    async def _find(self, query: str, limit: int, scope: Scope) -> list[Hit]:
        await self.wait_for_model(scope)
        had_model, hits = self.by_meaning, await self._narrowed(query, limit, scope)
        if self.model and not (hits or had_model) and await self.model.awake(WAKE_SECONDS):
            hits = await self._narrowed(query, limit, scope)
        return hits

    async def look_up(self, query: str, limit: int, scope: Scope = Scope()) -> SearchResults:  # noqa: B008
        """`find`, with the lines that hold all the words. `show:all` or an order in the query lists those."""
        query, show = take_show(query)
        hits, lines = await self._when_current(
            lambda: asyncio.gather(self._find(query, limit, scope), self._lines(query, scope, show))
        )
        lines.sort(key=lambda line: date_order(line.day, show))
        if show != "best":
            listed = lines if show == "all" else lines[:limit]
            hits = listed or sorted(hits, key=lambda hit: date_order(hit.day, show))
        return SearchResults(hits, lines, show)

    async def _lines(self, query: str, given: Scope, show: str) -> list[Hit]:
        wording, scope = await self._take_operators(_clean(query), given)
        wording = wording or " ".join(scope.tags)
        for take in (take_recent_period, take_named_period):
            rest, period = take(wording, self._clock.today())
            if rest and period and not scope.period:
                wording, scope = rest, replace(scope, period=period)
        corpora = [each for kind, each in self.corpora.items() if not each.apart or scope.kinds == (kind,)]

        def read(store: Store) -> list[Hit]:
            is_private, kinds = self._vault.privacy_test(), {each.kind for each in corpora}
            found = chain(
                matching_lines(store, wording, scope, show == "newest"),
                *(
                    it.lines(wording, scope.period)
                    for it in corpora
                    if it.lines and scope.takes_all_of(it.kind)
                ),
            )
            open_ = (hit for hit in found if hit.kind in kinds and not (hit.path and is_private(hit.path)))
            return list(islice(open_, MAX_LINES))

        return await self._use(read)

    @property
    def by_meaning(self) -> bool:
        return bool(self.model and self._opened and self.model.serves(self._opened))

    async def wants_model(self) -> bool:
        """Whether text waits to be embedded, of a kind that is worth loading the model for."""
        return await self._use(lambda store: store.holds(self._waking, unembedded=True))

    async def wait_for_model(self, scope: Scope | None = None) -> None:
        """A silence, and the restart that may follow it, must not make the running bot's results worse."""
        with suppress(TimeoutError):
            async with asyncio.timeout(WAKE_SECONDS):
                await self._wake_for(scope or self._waking)
                if self.model and (self.model.has_served or self.watched):
                    await self.model.awake(WAKE_SECONDS)

    async def _wake_for(self, scope: Scope) -> None:
        if self.model and not self.by_meaning and await self._use(lambda store: store.holds(scope)):
            assert self._opened
            self.model.wake(self._opened)

    async def _take_operators(self, query: str, given: Scope) -> tuple[str, Scope]:
        wording, scope = take_operators(query, given)
        # What only looks like a tag, such as #include, is a word.
        if scope.tags and not await self._use(lambda store: store.holds(Scope(tags=scope.tags))):
            return query, replace(scope, tags=given.tags)
        return wording, scope

    async def _narrowed(self, query: str, limit: int, given: Scope) -> list[Hit]:
        wording, scope = await self._take_operators(query, given)
        rest, period = take_recent_period(wording, self._clock.today())
        if period and not scope.period:
            # With nothing else to look for, the year finds every note that is dated in it.
            dated = replace(scope, period=period)
            if hits := await self._worded_or_tagged(rest, str(period.first.year), limit, dated):
                return hits
        return await self._worded_or_tagged(wording, query, limit, scope)

    async def _worded_or_tagged(self, wording: str, otherwise: str, limit: int, scope: Scope) -> list[Hit]:
        """A tag alone asks for the passages where it stands, not for the rest of their notes."""
        if wording or not scope.tags:
            return await self._everywhere(wording or otherwise, limit, scope)
        hits = await self._everywhere(" ".join(scope.tags), limit, scope)
        return [hit for hit in hits if hit.overlap] or hits

    async def _everywhere(self, query: str, limit: int, scope: Scope) -> list[Hit]:
        hits = await self._search(query, limit, scope, 5)
        for corpus in self.corpora.values():
            if corpus.search and scope.takes_all_of(corpus.kind):
                ask = partial(corpus.search, _clean(query), min(limit, MAX_HITS), scope.period)
                hits = blend(hits, await asyncio.to_thread(ask), limit)
        return hits

    async def _search(self, query: str, limit: int, scope: Scope, timeout: float) -> list[Hit]:
        query, limit = _clean(query), min(limit, MAX_HITS)
        if not query or limit < 1:
            return []
        today, asked = self._clock.today(), None
        if self.model and self.by_meaning:
            asked = spawn(self.model.meaning(query, max(CANDIDATES, limit), scope, timeout))

        def by_words(store: Store) -> tuple[LexicalScore, dict[int, float], Period | None]:
            """All that can be done while the model works."""
            wording = match_words(store, query, scope)
            period = take_named_period(query, today)[1] or take_recent_period(query, today)[1]
            return wording, wording.shortlist(limit, with_neighbours=bool(asked)), period

        wording, shortlist, favoured = await self._use(by_words)
        meaning = await asked if asked else None

        def best(store: Store) -> list[Hit]:
            is_private = self._vault.privacy_test()
            # A passage with none of the words is a hit only if the model has had a say.
            listed = wording.shortlist(limit, with_neighbours=False) if asked and not meaning else shortlist
            ranked = rank(store, scope, wording, listed, meaning, favoured)
            hits = (hit for hit in ranked if hit.kind in self.corpora)
            return list(islice((hit for hit in hits if not (hit.path and is_private(hit.path))), limit))

        hits = await self._use(best)
        apart = {kind for kind, each in self.corpora.items() if each.apart and scope.kinds != (kind,)}
        # Leaving kinds out slows a search, so it is done only if they are among the hits.
        if any(hit.kind in apart for hit in hits):
            others = tuple(kind for kind in scope.kinds or self.corpora if kind not in apart)
            return await self._search(query, limit, replace(scope, kinds=others), timeout)
        return hits

    async def audit(self, *, rebuild: bool = False) -> ReconcileCounts:
        """Check the index for damage and every document by its content, and drop what is no longer used."""
        if rebuild:
            await self._use(self._replace)
        await self._replace_if_damaged()
        self._stale = dict.fromkeys(self.corpora)
        tally = await self.refresh(reread=True)
        await self._use(Store.tidy)
        await asyncio.to_thread(self._drop_other_builds)
        return tally

    async def load_model(self, progress: Progress = log.info, hurry: bool = False) -> None:
        if self.model:
            await self.model.load(await self._use(lambda store: store), progress, hurry)

    async def embed(self, progress: Progress = log.info, *, hurry: bool = False) -> int:
        """Wait until every passage has its vector, and count those that had none."""
        total = await self.unembedded()
        if self.model is None or await self._use(Store.size) == 0:
            return 0
        shown = 0
        while True:
            try:
                await self.load_model(progress, hurry)
                if await self.model.is_done():
                    return total
            except Unavailable:
                if await self._replace_if_damaged():
                    await self.refresh()
                elif self.model.resting:
                    raise
            done = total - (left := await self.unembedded())
            if total >= _WORTH_PROGRESS and shown < (tenths := 10 * done // total):
                shown = tenths
                progress(f"Embedded {done:,} of {total:,} passages.")
            await asyncio.sleep(min(0.05 + left / 2000, 1))  # Each look takes time from the model.

    async def unembedded(self) -> int:
        """How many passages are found by their words alone so far."""
        return await self._use(Store.unembedded) if self.model else 0

    async def paths(self) -> list[str]:
        rows = await self._use(lambda store: store.all("SELECT DISTINCT path FROM documents"))
        return [path for (path,) in rows]

    async def check(self) -> str:
        size, waiting = await self._use(Store.size), await self.unembedded()
        if not self.model:
            return f"{size:,} passages, searched by words alone"
        return f"{size:,} passages" + (f", of which {waiting:,} wait for the model" if waiting else "")

    def close(self) -> None:
        if self.model:
            self.model.close()

    async def _reconcile(
        self, corpus: Corpus, keys: set[str] | None, tally: ReconcileCounts, reread: bool
    ) -> None:
        def offered() -> Iterator[Document | LazyDocument]:
            try:
                yield from corpus.documents(keys)
            except Exception as error:  # A source's fault is no damage to the index, and stops no other.
                raise DaywardError(explain(error)) from error

        earlier, tell_after = len(tally.deferred), timedelta(0)
        try:
            await self._use(lambda store: reconcile(store, corpus.kind, offered(), keys, tally, reread))
        except DaywardError as error:
            tally.deferred.append(str(error))
            tell_after = _TELL_OF_ABSENCE_AFTER
        except BaseException:
            self.changed(corpus.kind)
            raise
        if reasons := tally.deferred[earlier:]:
            more = f" The same goes for {len(reasons) - 1} more." if len(reasons) > 1 else ""
            self._behind[corpus.kind] = cause = f"Search is not up to date. {reasons[0]}{more}"
            self._outages.report(_OUTAGE, cause, tell_after)
        elif keys is None:
            self._behind[corpus.kind] = ""
            if self._behind == dict.fromkeys(self.corpora, ""):
                self._outages.clear(_OUTAGE)

    async def _use[R](self, work: Callable[[Store], R]) -> R:
        """Run the work in a thread. A damaged index is replaced by an empty one, which then fills."""

        def attempt() -> R:
            store = self._store()
            try:
                return work(store)
            except sqlite3.DatabaseError as error:
                if not is_damage(error):
                    raise Unavailable(f"The search index cannot be used: {error}.") from error
                log.warning("The search index is built anew: %s", error)
                return work(self._replace(store))

        return await asyncio.to_thread(attempt)

    async def _replace_if_damaged(self) -> bool:
        before = self._replacements
        await self._use(lambda store: store.is_sound() or self._replace(store))
        return self._replacements != before

    def _replace(self, store: Store) -> Store:
        Store.begin(self._link, store.folder)
        return self._store()

    def _store(self) -> Store:
        if not self._link.is_dir():
            Store.begin(self._link, None)
        folder = self._link.resolve()
        if not self._opened or self._opened.folder != folder:
            if self._opened:
                self._replacements += 1
                self._stale = dict.fromkeys(self.corpora)
            self._opened = Store(folder)
        return self._opened

    def _drop_unset_kinds(self, tally: ReconcileCounts, store: Store) -> None:
        """Remove the documents of sources that are no longer set up."""
        for (kind,) in store.all("SELECT DISTINCT kind FROM documents"):
            if kind not in self.corpora:
                reconcile(store, kind, (), None, tally, reread=False)
        self._holds_unset_kinds = False

    def _drop_other_builds(self) -> None:
        """Remove the builds of other models, which hold text that may have been deleted since."""
        for path in self._link.parent.glob("*-v[0-9]*"):
            if not path.name.startswith(self._link.name):
                with suppress(OSError):
                    shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
