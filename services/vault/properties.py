"""Setting one property in a note's frontmatter, with every other character left as it is."""

import re
import sys
from typing import TYPE_CHECKING

from services.core import DaywardError
from services.vault.note import parse_note

if TYPE_CHECKING:
    from yaml import Node

Value = str | bool | int | float | list[str]

_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d(?::\d\d)?)?")


def with_property(note: str, name: str, value: Value, ending: str) -> str:
    if not (name := name.strip()):
        raise DaywardError("Give the property a name.")
    if ending == "\r":
        raise DaywardError("The note has old Mac line endings. Save it again in Obsidian first.")
    if not (parsed := parse_note(note)).body_start:
        start = int(note.startswith("\ufeff"))
        return with_property(f"{note[:start]}---{ending}---{ending}{note[start:]}", name, value, ending)
    old, before = parsed.yaml, _read(parsed.yaml)
    # Obsidian does not tell `Mood` from `mood`.
    places = [index for index, (key, _) in enumerate(before) if str(key.value).casefold() == name.casefold()]
    if len(places) > 1:
        raise DaywardError(f"The note has the property {name} twice. Remove one of them first.")
    if places:
        key, node = before[places[0]]
        if node.start_mark.index < key.end_mark.index:
            raise DaywardError(f"{name} refers to another property. Edit the note's text instead.")
        start = old.index(":", key.end_mark.index) + 1
        end = max(start, len(old[: _end(node)].rstrip()))
        new = old[:start] + _written(value, ending, old[start:end]) + old[end:]
    else:
        new = f"{old}{_scalar(name)}:{_written(value, ending, '')}{ending}"
    place, after = places[0] if places else len(before), _read(new)
    if _others(after, place) != _others(before, place) or len(after) <= place:
        raise DaywardError(f"Setting {name} would change other properties. Edit the note's text instead.")
    return note[: parsed.yaml_span[0]] + new + note[parsed.yaml_span[1] :]


def property_keys(note: str) -> list[str]:
    """As they are written, blank ones too."""
    return [str(key.value) for key, _ in _read(parse_note(note).yaml)]


def _read(text: str) -> list[tuple["Node", "Node"]]:
    import yaml

    try:
        root = yaml.compose(re.sub("[\ud800-\udfff]", "\ufffd", text), yaml.SafeLoader)
        if root is None or (isinstance(root, yaml.MappingNode) and not root.flow_style):
            return root.value if root else []
    except (yaml.YAMLError, RecursionError):
        pass
    raise DaywardError("The note's frontmatter is not a plain list of properties. Edit its text instead.")


def _others(properties: list[tuple["Node", "Node"]], place: int) -> list[str]:
    import yaml

    return [yaml.serialize(node) for index, pair in enumerate(properties) if index != place for node in pair]


def _end(node: "Node") -> int:
    """The parser lets a block end after the comments that follow it, so ask its last value."""
    if isinstance(node.value, str) or getattr(node, "flow_style", False):
        return int(node.end_mark.index)
    last = node.value[-1]
    return _end(last[1] if isinstance(last, tuple) else last)


def _written(value: Value, ending: str, former: str) -> str:
    """What follows the colon. A list keeps the style that it had."""
    if not isinstance(value, list):
        return f" {_scalar(value)}"
    if not value or former.lstrip().startswith("["):
        return f" [{', '.join(map(_scalar, value))}]"
    indent = found[1] if (found := re.search(r"\n( *)- ", former)) else "  "
    return "".join(f"{ending}{indent}- {_scalar(item)}" for item in value)


def _scalar(value: str | float) -> str:
    """On one line, and in double quotes only where it needs them, as Obsidian writes it."""
    import yaml

    def dumped(style: str | None) -> str:
        text = yaml.safe_dump(
            [value], default_style=style, default_flow_style=True, allow_unicode=True, width=sys.maxsize
        )
        return text.strip()[1:-1]

    if isinstance(value, str) and _DATE.fullmatch(value):
        return value
    return dumped('"') if dumped(None).startswith("'") else dumped(None)
