"""What a query does, read from DuckDB's own syntax tree."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from services.core.errors import DaywardError

type Node = dict[str, Any]

ONLY_SELECT = "Give one SELECT statement. Nothing can be changed."
PIVOT_NEEDS_IN = "A PIVOT must list its values, as in ON year(date) IN (2025, 2026)."
NO_CORRELATION = (
    "A raw correlation of days misleads, as they follow trends, weekdays and each other."
    " For what affects what, use analyse_effect or /insights."
)
_READING_NODES = {"SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE"}
_TABLE_FUNCTIONS = {"range", "generate_series", "unnest"}
_CORRELATION = re.compile(r"corr|regr_\w+|covar_\w+")
_ABOUT_THE_ENGINE = re.compile(r"current_setting|getenv|json_serialize_\w+|pg_\w+|setseed|stats|write_log")
_CATALOGUE = re.compile(r"(?i)(duckdb|pg|pragma|sqlite)_\w+")
_TESTS = re.compile(r"!?~~\*?|contains|starts_with|ends_with|prefix|suffix|regexp_(full_match|matches)")
_TIDYING = {"lower", "upper", "lcase", "ucase", "trim", "strip_accents"}


class SqlUsage(NamedTuple):
    tables: set[str]
    defined: set[str]
    """The tables that its WITH clauses make."""
    names: set[str]
    """Every word that may name a column."""
    exposed: set[str]
    """Those whose values may reach the result. The others are only counted, or tested against constants."""
    whole_rows: bool
    """It can read columns without naming them."""


def nodes(tree: Any, skip: Callable[[Node], bool] = lambda node: False) -> Iterator[Node]:
    if isinstance(tree, dict) and not skip(tree):
        yield tree
        tree = list(tree.values())
    for branch in tree if isinstance(tree, list) else ():
        yield from nodes(branch, skip)


def function_of(node: Node) -> str:
    return str(node.get("function_name", "")).lower()


def arguments_of(node: Node) -> list[Node]:
    if "arguments" in node:
        return [argument["expression"] for argument in node["arguments"]]
    return node.get("children") or [node[side] for side in ("left", "right") if node.get(side)]


def checked_usage(tree: Node) -> SqlUsage:
    """Raises DaywardError for what is not allowed."""
    every = list(nodes(tree))
    for node in every:
        if (kind := str(node.get("type"))).endswith("_NODE") and kind not in _READING_NODES:
            raise DaywardError(ONLY_SELECT)  # WITH can hold an INSERT.
        if _CORRELATION.fullmatch(name := function_of(node)):
            raise DaywardError(NO_CORRELATION)
        called = function_of(node["function"]) if node.get("type") == "TABLE_FUNCTION" else None
        if _ABOUT_THE_ENGINE.fullmatch(name) or called not in (None, *_TABLE_FUNCTIONS):
            raise DaywardError(f"{called or name} is not available. A query reads only the tables.")
        if node.get("type") == "BASE_TABLE" and len(node["qualified_name"]["path"]) > 1:
            raise DaywardError("Name a table without a schema.")
        # Inside a WITH clause of the same name, such a name is still the engine's own view.
        if (kind == "SHOW_REF" and not node.get("query")) or _CATALOGUE.fullmatch(node.get("table_name", "")):
            raise DaywardError("A query reads only the tables. DESCRIBE days lists a table's columns.")
    read = [node for node in every if node.get("type") == "BASE_TABLE"]
    defined = {entry["key"].lower() for node in every for entry in node.get("map", ())}
    row_names = {node[key].lower() for node in read for key in ("table_name", "alias")}
    whole_rows = any(
        node.get("class") in ("STAR", "POSITIONAL_REFERENCE")
        or node.get("type") == "PIVOT"
        or node.get("ref_type") == "NATURAL"
        or (node.get("type") == "BASE_TABLE" and node["column_name_alias"])
        or (node.get("class") == "COLUMN_REF" and node["column_names"][-1].lower() in row_names)
        or not row_names.isdisjoint(name.lower() for name in _called_on(node)[-1:])
        for node in every
    )
    tables = {node["table_name"].lower() for node in read}
    exposed = _names(nodes(tree, skip=_is_blind))
    return SqlUsage(tables, defined, _names(iter(every)), exposed, whole_rows)


def _names(found: Iterator[Node]) -> set[str]:
    keys = ("column_names", "using_columns")
    return {
        name.lower()
        for node in found
        for names in (*(node.get(key, ()) for key in keys), _called_on(node))
        for name in names
    }


def _called_on(node: Node) -> list[str]:
    """As in title.upper()."""
    return node.get("qualified_name", {}).get("path", [])[:-1] if function_of(node) else []


def _is_blind(node: Node) -> bool:
    """Whether it tells no more of a column's text than a count, or a match with the query's own words."""
    if _called_on(node):
        return False
    if function_of(node) == "count" and node["class"] == "FUNCTION":
        return not node.get("filter") and all(map(_is_column, arguments_of(node)))
    is_test = re.match("COMPARE_|OPERATOR_IS_", str(node.get("type"))) or _TESTS.fullmatch(function_of(node))
    if not is_test or not (arguments := arguments_of(node)):
        return False
    return _is_column(arguments[0]) and all(other["class"] == "CONSTANT" for other in arguments[1:])


def _is_column(node: Node) -> bool:
    if function_of(node) in _TIDYING and not _called_on(node) and len(arguments := arguments_of(node)) == 1:
        return _is_column(arguments[0])
    return bool(node["class"] == "COLUMN_REF")
