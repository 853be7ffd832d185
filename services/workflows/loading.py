"""The workflow files: those that ship, and the owner's, which replace any of the same name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from config import Settings
from services.core import DaywardError
from services.core.yaml_file import read_yaml
from services.workflows.definition import Switch, Workflow

SHIPPED = Path(__file__).parent / "shipped"


@dataclass
class LoadedWorkflows:
    workflows: dict[str, Workflow] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)


def load_workflows(settings: Settings, tools: Mapping[str, Any], sources: list[str]) -> LoadedWorkflows:
    """A shipped workflow is left out unless its event comes from one of the sources."""
    loaded, own = LoadedWorkflows(), _own_files(settings)
    names = [path.stem for path in own]
    for path in sorted(SHIPPED.glob("*.yaml")):
        workflow = read_yaml(path, Workflow)
        usable = all(state.tool in tools for state in workflow.states if state.tool and not state.optional)
        if path.stem not in names and usable and workflow.trigger.event.partition(".")[0] in sources:
            loaded.workflows[path.stem] = workflow
    for path in own:
        try:
            if names.count(path.stem) > 1:
                raise DaywardError(f"{path.name}: another file is also named {path.stem}. Rename one.")
            if read_yaml(path, Switch).enabled:
                loaded.workflows[path.stem] = read_yaml(path, Workflow, tools)
        except DaywardError as error:
            loaded.faults.append(str(error))
    return loaded


def is_off(settings: Settings, name: str) -> bool:
    """Switched off or deleted. A file with a fault is neither."""
    paths = [path for path in (*_own_files(settings), *SHIPPED.glob("*.yaml")) if path.stem == name]
    try:
        return not paths or not read_yaml(paths[0], Switch).enabled
    except DaywardError:
        return False


def _own_files(settings: Settings) -> list[Path]:
    paths = (settings.dayward_home / "workflows").glob("[!.]*")
    return sorted(path for path in paths if path.suffix.lower() in (".yaml", ".yml", ".json"))
