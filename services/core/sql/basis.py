"""How many days a result rests on: the query's own FROM and WHERE, run again to count dates.

Where that count could be wrong, there is none.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from services.core.sql.syntax import Node, arguments_of, function_of, nodes

_UNGROUPED: Node = {
    "group_expressions": [],
    "group_sets": [],
    "having": None,
    "aggregate_handling": "STANDARD_HANDLING",
    "modifiers": [],
}
_BUCKETS = {"date_trunc", "datetrunc", "time_bucket", "last_day"}


class DatesQuery(NamedTuple):
    sql: str
    """Its columns are a date, and then those that `has_data` names as #2, #3 and so on."""
    has_data: list[str]
    """A test for each figure."""


@dataclass(frozen=True)
class DayCounter:
    top: Node
    aggregates: Collection[str]
    as_sql: Callable[[Node], str | None]
    """None for a query that cannot run."""

    def sql(self) -> str | None:
        """Its rows are a number of days, the first and the last: of all figures, and then of each."""
        parts = []
        defined = {entry["key"].lower(): entry["value"]["query_node"] for entry in self.top["cte_map"]["map"]}
        for part, (dates, tests) in enumerate(self._behind(self.top, defined)):
            figures = ", ".join(f"CASE WHEN {test} THEN '{part} {at}' END" for at, test in enumerate(tests))
            parts.append(f"SELECT #1::DATE AS day, unnest([{figures}]) AS figure FROM ({dates})")
        if not parts:
            return None
        return (
            f"SELECT count(DISTINCT day), min(day), max(day) FROM ({' UNION ALL '.join(parts)})"
            " WHERE figure IS NOT NULL GROUP BY ROLLUP (figure) ORDER BY figure NULLS FIRST"
        )

    def _behind(self, node: Node, defined: dict[str, Node]) -> list[DatesQuery]:
        """Empty if that cannot be told."""
        if node.get("type") == "SET_OPERATION_NODE":
            is_whole = node["setop_type"].startswith("UNION") and not _is_limited(node)
            sources = [(child, defined) for child in node["children"]] * is_whole
        elif node.get("type") == "SELECT_NODE":
            tables = list(_tables(node["from_table"]))
            inner = [_definition(table, defined) for table in tables]
            if not any(self._renames_as_date(query) for query, _ in inner) and (own := self._own(node)):
                return [own]
            if _picks_rows(node, self.top):
                return []
            listed = nodes(node["select_list"], skip=_is_query)
            scalars = [it["subquery"]["node"] for it in listed if it.get("class") == "SUBQUERY"]
            sources = inner + [(query, defined) for query in scalars]
        else:
            return []
        found = [self._behind(*source) for source in sources]
        return [query for each in found for query in each] if all(found) else []

    def _renames_as_date(self, query: Node) -> bool:
        """As a week's first day may be, which stands for more days than one."""
        named = [it for it in query.get("select_list", ()) if it["alias"].lower() == "date"]
        return any(function_of(it) in _BUCKETS or function_of(it) in self.aggregates for it in nodes(named))

    def _own(self, select: Node) -> DatesQuery | None:
        found = list(nodes(select["select_list"], skip=lambda node: node.get("class") == "SUBQUERY"))
        calls = [it for it in found if it.get("class") == "FUNCTION" and function_of(it) in self.aggregates]
        shown = [it for it in found if it.get("class") == "COLUMN_REF" and not _is_date(it)]
        # The five best nights rest on all nights, but the last five, or an average of five, on those five.
        ranked_by = _ranked_by(select)
        ranks_all = select is self.top and not any(map(_is_date, ranked_by))
        shown = ranked_by if ranks_all and ranked_by else shown
        is_reckoned = calls or any(it.get("class") == "WINDOW" for it in found)
        if is_reckoned and not ranks_all and (_is_limited(select) or select.get("having")):
            return None
        columns: list[Node] = []
        tests = []
        for value, condition in [(arguments_of(call)[:1], call.get("filter")) for call in calls] or [
            ([column], None) for column in shown
        ]:
            parts = ["true"]
            for expression, test in [*((each, "IS NOT NULL") for each in value), (condition, "IS TRUE")]:
                if expression:
                    columns.append(expression | {"alias": ""})
                    parts.append(f"#{len(columns) + 1} {test}")
            tests.append(" AND ".join(parts))
        changes = _UNGROUPED if calls or ranks_all else {}
        table = next(_tables(select["from_table"]), {})
        for names in (["date"], [table.get("alias") or table.get("table_name", ""), "date"]):
            day = {"class": "COLUMN_REF", "type": "COLUMN_REF", "alias": "", "column_names": names}
            # Its own columns come last, so an ORDER BY that counts them has to count on.
            listed = [day, *columns, *([] if changes else select["select_list"])]
            query = select | {"modifiers": _shifted(select, 1 + len(columns))} | changes
            if sql := self.as_sql(query | {"select_list": listed, "cte_map": self.top["cte_map"]}):
                return DatesQuery(sql, tests if calls else [" OR ".join(tests) or "true"])
        return None


def _is_date(node: Node) -> bool:
    return bool(node.get("column_names", [""])[-1].lower() == "date")


def _is_limited(query: Node) -> bool:
    return any(modifier["type"].startswith("LIMIT") for modifier in query["modifiers"])


def _position(order: Node) -> int:
    """As in ORDER BY 2. Zero for any other order."""
    text = order["expression"].get("literal", {}).get("text", "")
    return int(text) if text.isdecimal() else 0


def _ranked_by(select: Node) -> list[Node]:
    """The column that decides which rows a LIMIT keeps, if there is one."""
    orders = [order for modifier in select["modifiers"] for order in modifier.get("orders", ())]
    if not (orders and _is_limited(select)):
        return []
    key, at, listed = orders[0]["expression"], _position(orders[0]), select["select_list"]
    named = listed[at - 1 : at] if at else [it for it in listed if [it["alias"]] == key.get("column_names")]
    return [it for it in named or [key] if it["class"] == "COLUMN_REF"]


def _shifted(select: Node, by: int) -> list[Node]:
    def shift(order: Node) -> Node:
        literal = {"literal": {"kind": "INTEGER", "text": str(_position(order) + by)}}
        return order | {"expression": order["expression"] | literal} if _position(order) else order

    return [
        it | {"orders": list(map(shift, it["orders"]))} if "orders" in it else it
        for it in select["modifiers"]
    ]


def _picks_rows(select: Node, top: Node) -> bool:
    """Whether it may leave out some of the rows that it selects from."""
    is_joined = any(it.get("ref_type", "CROSS") != "CROSS" for it in nodes(select["from_table"], _is_query))
    is_filtered = any(select.get(clause) for clause in ("where_clause", "qualify", "having"))
    return is_joined or is_filtered or (select is not top and _is_limited(select))


def _is_query(node: Node) -> bool:
    return str(node.get("type")).endswith("_NODE")


def _tables(source: Node) -> Iterator[Node]:
    if source["type"] == "JOIN":
        yield from _tables(source["left"])
        yield from _tables(source["right"])
    elif source["type"] != "EMPTY":
        yield source


def _definition(table: Node, defined: dict[str, Node]) -> tuple[Node, dict[str, Node]]:
    """Its query, if it has one, and the names that this may use."""
    if table["type"] == "SUBQUERY":
        return table["subquery"]["node"], defined
    others = dict(defined)
    return others.pop(table.get("table_name", "").lower(), {}), others
