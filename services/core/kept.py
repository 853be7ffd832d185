"""Results that are worked out again only when what they rest on has changed."""

from collections.abc import Callable, Hashable

from services.core.database import Database
from services.core.table_versions import TableVersions


class Kept[V]:
    """With a database, the tables that the work reads count among its inputs, whoever writes to them.

    Inputs and results are shared, so neither may be changed afterwards.
    """

    def __init__(self, db: Database | None = None) -> None:
        self._tables = db and TableVersions(db)
        self._results: dict[Hashable, tuple[object, dict[str, int], V]] = {}
        self._used: set[Hashable] = set()

    def get(self, key: Hashable, inputs: object, work: Callable[[], V]) -> V:
        """The key's last result if its inputs are equal, or else what `work` gives."""
        self._used.add(key)
        if kept := self._results.get(key):
            old_inputs, versions, result = kept
            if old_inputs == inputs and (not self._tables or versions == self._tables.of(versions)):
                return result
        if self._tables:
            with self._tables.of_tables_read() as versions:
                result = work()
        else:
            versions, result = {}, work()
        self._results[key] = inputs, versions, result
        return result

    def drop_unused(self) -> None:
        """Those that were not asked for since the last call."""
        used, self._used = self._used, set()
        self._results = {key: kept for key, kept in self._results.copy().items() if key in used}
