"""`--persona NAME`, which points any command at that persona's folder."""

import re
from collections.abc import MutableMapping

from config import env_lines, load_settings, not_inherited
from services.core import DaywardError

OPTION = "--persona"


def take_persona(arguments: list[str], environ: MutableMapping[str, str]) -> list[str]:
    """The other arguments. The choice goes into the environment, which restarts and children keep."""
    options = arguments[: arguments.index("--")] if "--" in arguments else arguments
    at = next((n for n, word in enumerate(options) if word.partition("=")[0] == OPTION), None)
    if at is None:
        return arguments
    _, joined, name = arguments[at].partition("=")
    name = (name if joined else "".join(arguments[at + 1 : at + 2])).lower()
    rest = arguments[:at] + arguments[at + (1 if joined else 2) :] or ["start"]
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", name):
        raise DaywardError("After --persona, write a name of plain letters, digits, - and _, such as nova.")

    base = load_settings(environ)
    if base.dayward_base_env_file:
        if base.dayward_home.name != name:
            raise DaywardError("DAYWARD_BASE_ENV_FILE is set, so another persona is chosen already.")
        return rest
    folder = base.dayward_home / "personas" / name
    if not folder.is_dir() and rest[0] != "init":
        raise DaywardError(f"There is no persona {name}. Make it with: dayward --persona {name} init")
    # The shell's settings are part of the base, so the persona's file wins over them too.
    for setting in not_inherited({key.upper() for _, key, _ in env_lines(folder / ".env") if key}):
        environ.pop(setting, None)
    environ["DAYWARD_HOME"], environ["DAYWARD_ENV_FILE"] = str(folder), str(folder / ".env")
    environ["DAYWARD_BASE_ENV_FILE"] = str(base.dayward_env_file)
    return rest
