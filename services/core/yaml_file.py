"""YAML or JSON that the owner wrote, checked against a model, with faults named by their line.

Every value is read as text and only the model converts it, so `no`, `12:30` and `007` stay as written
where text is wanted. A key with no value counts as left out.
"""

import json
import re
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from services.core.errors import DaywardError

MAX_FILE_BYTES = 1_000_000
MAX_VALUES = 200_000
MAX_DEPTH = 50
QUOTE_IT = "Put text in quotes if it holds `: ` or begins with a sign such as ! @ * or {."
_ADVICE = {
    r"\A\s*```": "Remove the lines of backticks.",
    r"^ *\xa0|:\xa0": "Replace the no-break spaces, which come with pasted text, by plain ones.",
    r"^ *//": "Begin a comment with #.",
    r"^ *\t": "Indent with spaces, evenly.",
}
# JSON writes an emoji as two escapes, which YAML refuses.
_ESCAPED_PAIR = re.compile(r"(?<!\\)\\ud[89ab]\w\w\\ud[c-f]\w\w", re.IGNORECASE)
# As in "my #1 fan" or "ticket #{{ item }}", of which YAML would drop the rest.
_NUMBER_SIGN = re.compile(r" #(\d|\{\{)")

type Place = tuple[str | int, ...]


class WrongValue(ValueError):
    """For a model's validator: a fault at this place below the model, such as `"steps", 2, "tool"`."""

    def __init__(self, message: str, *place: str | int) -> None:
        super().__init__(message)
        self.place = place


def read_yaml[M: BaseModel](path: Path, model: type[M], context: Any = None) -> M:
    return parse_yaml(read_text(path, path.name), path.name, model, context)


def read_text(path: Path, name: str, max_bytes: int = MAX_FILE_BYTES) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
        if len(data) > max_bytes:
            raise DaywardError(f"{name} is larger than {max_bytes / 1e6:g} MB.")
        return data.decode(json.detect_encoding(data))
    except OSError as error:
        raise DaywardError(f"{name} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise DaywardError(f"{name}, line {line}: this is not UTF-8. Save the file as UTF-8.") from None


def parse_yaml[M: BaseModel](text: str, name: str, model: type[M], context: Any = None) -> M:
    """`context` is for the model's validators."""
    if len(text) > MAX_FILE_BYTES:
        raise DaywardError(f"{name} is larger than 1 MB.")
    reader = _Reader(name)
    values = reader.read(text)
    try:
        return model.model_validate({} if values is None else values, context=context)
    except ValidationError as error:
        # A misspelt key is also a missing one, and the spelling is what to mend.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    cause = fault.get("ctx", {}).get("error")
    place = (*fault["loc"], *getattr(cause, "place", ()))
    known: Place = ()
    for part in place:  # A union adds parts of its own, which are not in the file.
        known += (part,) if (*known, part) in reader.lines else ()
    key = next((f"`{part}`" for part in reversed(known) if isinstance(part, str)), "the file")
    problem = {
        "missing": f"`{place[-1] if place else ''}` is missing",
        "extra_forbidden": f"{key} is not a known key",
        "model_type": f"{key} should hold `key: value` lines",
    }.get(fault["type"], f"{key}: {cause or fault['msg']}")
    raise reader.fault(reader.lines.get(known, 1), f"{problem.removeprefix('the file: ').rstrip('.')}.")


class _Reader:
    def __init__(self, name: str) -> None:
        self._name = name
        self.lines: dict[Place, int] = {}
        self._written: list[str] = []

    def fault(self, line: int, problem: str) -> DaywardError:
        return DaywardError(f"{self._name}, line {line}: {problem}")

    def read(self, text: str) -> Any:
        import yaml

        text = _ESCAPED_PAIR.sub(lambda pair: json.loads(f'"{pair[0]}"'), text)
        data, self._written = text.encode(errors="replace"), text.splitlines()
        try:
            roots = [root for root in yaml.compose_all(data, yaml.CBaseLoader) if root.value]
        except yaml.MarkedYAMLError as error:
            unclosed = "expected ':'" in str(error.problem) or "end of stream" in str(error.problem)
            mark = error.context_mark if unclosed and error.context_mark else error.problem_mark
            advice = next((tip for sign, tip in _ADVICE.items() if re.search(sign, text, re.M)), QUOTE_IT)
            raise self.fault(mark.line + 1 if mark else 1, f"{error.problem}. {advice}") from None
        except yaml.reader.ReaderError as error:
            line = data.count(b"\n", 0, error.position) + 1
            raise self.fault(line, "there is a control character here. Remove it.") from None
        if len(roots) > 1:
            raise self.fault(roots[1].start_mark.line + 1, "a second document begins. Remove the `---`.")
        return self._value(roots[0], ()) if roots else None

    def _value(self, node: Any, place: Place) -> Any:
        line = self.lines.setdefault(place, node.start_mark.line + 1)
        if len(self.lines) > MAX_VALUES or len(place) > MAX_DEPTH:
            raise self.fault(line, "this holds too many values.")
        if node.tag.startswith("!"):
            raise self.fault(node.start_mark.line + 1, f"put {node.tag} in quotes, as it begins with !.")
        if node.id == "scalar":
            end = node.end_mark
            is_word = not node.style and node.value[-1:].isalpha()
            if is_word and _NUMBER_SIGN.match(self._written[end.line], end.column):
                raise self.fault(end.line + 1, "this # would begin a comment. Put the text in quotes.")
            return None if not node.style and node.value in ("", "~", "null") else node.value
        if node.id == "sequence":
            return [self._value(item, (*place, number)) for number, item in enumerate(node.value)]
        values: dict[str, Any] = {}

        for key, item in node.value:
            line = key.start_mark.line + 1
            if key.id != "scalar" or key.tag.startswith("!"):
                raise self.fault(line, f"this is not a key. {QUOTE_IT}")
            if key.value in values:
                first = self.lines[*place, key.value]
                raise self.fault(line, f"`{key.value}` already stands on line {first}.")
            self.lines[*place, key.value] = line
            values[key.value] = self._value(item, (*place, key.value))
        merged = values.pop("<<") if isinstance(values.get("<<"), dict) else {}
        return {key: value for key, value in (merged | values).items() if value is not None}
