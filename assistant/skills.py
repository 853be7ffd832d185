"""All the tools, and which of their skills the persona has switched on."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from assistant.tool import Skill, Tool
from config import Settings
from services.core.persona import Personas


class Skills:
    def __init__(
        self, declared: Callable[[], Sequence[Skill]], personas: Personas, settings: Settings
    ) -> None:
        self._declared, self._personas, self._settings = declared, personas, settings

    @cached_property
    def built_in(self) -> dict[str, Skill]:
        return {skill.name: skill for skill in self._declared()}

    @cached_property
    def tools(self) -> dict[str, Tool]:
        """Those that are set up, by name. MCP servers and the owner's skills add and remove theirs."""
        return {tool.name: tool for tool in self.built_in_tools() if tool.when(self._settings)}

    def built_in_tools(self) -> list[Tool]:
        """Whether or not they are set up."""
        return [
            replace(tool, skill=skill.name, when=skill.when or tool.when)
            for skill in self.built_in.values()
            for tool in skill.tools
        ]

    def available(self) -> dict[str, Tool]:
        on = self.are_on({tool.skill for tool in self.tools.values()})
        return {name: tool for name, tool in self.tools.items() if tool.skill in on}

    def with_default(self, default: str) -> set[str]:
        return {name for name, skill in self.built_in.items() if skill.default == default}

    def switches(self) -> dict[str, bool]:
        """The persona's, with aliases resolved. Where two names of one skill disagree, it is off."""
        switches: dict[str, bool] = {}
        for written, is_on in self._personas.current().skills.items():
            plain = re.sub(r"[ -]", "_", written.lower())
            meant = [it.name for it in self.built_in.values() if plain in (it.name, it.alias)]
            for name in meant or [written]:
                switches[name] = is_on and switches.get(name, True)
        return switches

    def are_on(self, names: Iterable[str]) -> set[str]:
        switches = self.switches()
        always, off = self.with_default("always"), self.with_default("off")
        return {name for name in names if name in always or switches.get(name, name not in off)}

    def is_on(self, name: str) -> bool:
        return bool(self.are_on([name]))

    def prompt_lines(self) -> list[str]:
        """Each skill's prompt line, and the names of skills that a model would not think to search for."""
        tools = self.available().values()
        unusual = {tool.skill for tool in tools if not tool.declaration}
        unusual -= {tool.skill for tool in tools if tool.prompt_line}
        unusual -= self.built_in.keys() - self.with_default("off")
        lines = [f"search_tools also finds: {', '.join(sorted(unusual))}."] if unusual else []
        return lines + [line for line in dict.fromkeys(tool.prompt_line for tool in tools) if line]

    def round_cap(self, loaded_tool_names: Iterable[str], default: int) -> int:
        tools = self.available()
        return max([default, *(tools[name].max_rounds for name in loaded_tool_names if name in tools)])
