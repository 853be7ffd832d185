"""Lets us import the agents library's models without its runner, sandboxes and realtime code.

Its `__init__` imports all of those, which is a sixth of our time to start.
"""

import importlib.util
import sys
from typing import Any


def defer_agents_init() -> None:
    """The package's `__init__` then runs only if someone asks for a name that it defines."""
    spec = None if "agents" in sys.modules else importlib.util.find_spec("agents")
    if not spec or not spec.loader:
        return
    package, loader = importlib.util.module_from_spec(spec), spec.loader

    def load_on_demand(name: str) -> Any:
        if name.startswith("__") or importlib.util.find_spec(f"agents.{name}"):
            raise AttributeError(name)  # the import system goes on to import the submodule
        del vars(package)["__getattr__"]
        loader.exec_module(package)
        return getattr(package, name)

    vars(package)["__getattr__"] = load_on_demand
    sys.modules["agents"] = package
