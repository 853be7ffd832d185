"""Which skills are on, and what they ask of a turn. A skill is the tools of one file."""

from collections.abc import Callable, Iterable, Mapping

from assistant.gate import Gate
from assistant.tools.skills.own import is_own

PLAYFUL = frozenset({"stickers", "garden", "paint", "timeout"})
"""Off until a persona turns them on."""
ESSENTIAL = frozenset({"notes", "search_tools", "stubs", "undo"})
"""Never off: messages are saved through the first, and the others serve every skill."""


class Skills:
    def __init__(self, gate: Callable[[], Gate], switches: Callable[[], Mapping[str, bool]]) -> None:
        self._gate, self._switches = gate, switches

    def are_on(self, names: Iterable[str]) -> set[str]:
        switches = self._switches()
        return {name for name in names if name in ESSENTIAL or switches.get(name, name not in PLAYFUL)}

    def is_on(self, name: str) -> bool:
        return bool(self.are_on([name]))

    def prompt_lines(self) -> list[str]:
        """Each skill's own line, and the names of those that a model would not think to search for."""
        tools = self._gate().available().values()
        unusual = {str(tool.skill) for tool in tools if tool.skill in PLAYFUL or is_own(tool)}
        lines = [f"search_tools also finds: {', '.join(sorted(unusual))}."] if unusual else []
        return lines + [line for line in dict.fromkeys(tool.prompt_line for tool in tools) if line]

    def round_cap(self, loaded_tool_names: Iterable[str], default: int) -> int:
        tools = self._gate().available()
        return max([default, *(tools[name].max_rounds for name in loaded_tool_names if name in tools)])
