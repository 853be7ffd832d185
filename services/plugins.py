"""How tools, commands, jobs and context sources are found and given what they need.

Each is a module with a frozen declaration at its top level. The keyword-only parameters of its
functions name the services that they need, and `Provider.call` fills those in.
"""

import importlib
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from config import Settings


@dataclass(frozen=True, kw_only=True)
class Plugin:
    when: Callable[[Settings], object] = lambda settings: True
    """A feature that is not configured does not appear."""


def declarations[P: Plugin](package: ModuleType, kind: type[P]) -> list[P]:
    root = Path(package.__path__[0])
    names = (
        ".".join(
            path.relative_to(root.parent if "." not in package.__name__ else root.parents[1])
            .with_suffix("")
            .parts
        )
        for path in sorted(root.rglob("*.py"))
        if package.__name__ != "services" or f" {kind.__name__}(" in path.read_text()
    )
    values = (value for name in names for value in vars(importlib.import_module(name)).values())
    return list(dict.fromkeys(value for value in values if isinstance(value, kind)))


def discover[P: Plugin](package: ModuleType, kind: type[P], settings: Settings) -> list[P]:
    return [plugin for plugin in declarations(package, kind) if plugin.when(settings)]


@cache
def needs(function: Callable[..., Any]) -> tuple[str, ...]:
    parameters = inspect.signature(function).parameters.values()
    return tuple(parameter.name for parameter in parameters if parameter.kind is parameter.KEYWORD_ONLY)


class Provider:
    """Hands out the attributes of the composition root by name."""

    def __init__(self, root: object) -> None:
        self._root = root

    def offers(self, name: str) -> bool:
        """Without building the service."""
        return name in dir(self._root)

    def call[R](self, function: Callable[..., R], *arguments: Any, **extras: Any) -> R:
        """Call the function; `extras` are values for this call alone, passed only if it asks for them."""
        wanted = {
            name: extras[name] if name in extras else getattr(self._root, name) for name in needs(function)
        }
        return function(*arguments, **wanted)
