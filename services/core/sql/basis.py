"""How many days a result rests on: the query's own FROM and WHERE, run again to count dates."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from services.core.sql.syntax import Node, arguments_of, function_of, nodes

_UNGROUPED: Node = {
    "group_expressions": [],
    "group_sets": [],
    "having": None,
    "aggregate_handling": "STANDARD_HANDLING",
    "modifiers": [],
}


class DatesQuery(NamedTuple):
    select: Node
    """Its columns are a date, and then those that `has_data` names as #2, #3 and so on."""
    has_data: str


def dates_queries(top: Node, aggregates: Collection[str]) -> Iterator[DatesQuery]:
    """The outermost first. Some have no date to count, and so do not run."""
    for select in _selects(top, top):
        in_this = nodes(select["select_list"], skip=lambda node: node.get("class") == "SUBQUERY")
        found = [node for node in in_this if node.get("class") in ("FUNCTION", "COLUMN_REF")]
        calls = [node for node in found if function_of(node) in aggregates]
        shown = [node for node in found if node.get("column_names", ["date"])[-1].lower() != "date"]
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
        # The five best nights rest on all nights, but an average of the last five on those five.
        changes = _UNGROUPED if calls or select is top else {}
        table = _leftmost(select)
        for names in (["date"], [table.get("alias") or table.get("table_name", ""), "date"]):
            day = {"class": "COLUMN_REF", "type": "COLUMN_REF", "alias": "", "column_names": names}
            listed = [day, *columns, *([] if changes else select["select_list"])]
            query = select | changes | {"select_list": listed, "cte_map": top["cte_map"]}
            yield DatesQuery(query, " OR ".join(tests) or "true")


def _leftmost(select: Node) -> Node:
    table: Node = select["from_table"]
    while table["type"] == "JOIN":
        table = table["left"]
    return table


def _selects(node: Node, top: Node) -> Iterator[Node]:
    """The query, what it selects from, and so on."""
    defined = {entry["key"].lower(): entry["value"]["query_node"] for entry in top["cte_map"]["map"]}
    while node.get("type") == "SELECT_NODE":
        yield node
        table = _leftmost(node)
        inner = defined.pop(table.get("table_name", "").lower(), {})
        node = table["subquery"]["node"] if table["type"] == "SUBQUERY" else inner
