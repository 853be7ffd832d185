"""Which parts of work are set up. Light enough to import when none is."""

import re
from collections.abc import Callable

from config import Settings, listed
from services.core import DaywardError

JIRA_PROJECT = re.compile(r"[A-Z][A-Z0-9_]*")
GITLAB_KEY = re.compile(r"(\w[\w./-]*?)([!#]|/pipelines/)([0-9]+)")


def jira_projects(settings: Settings) -> list[str]:
    keys = listed((settings.jira_projects or "").upper())
    for key in keys:
        if not JIRA_PROJECT.fullmatch(key):
            raise DaywardError(f"JIRA_PROJECTS takes keys such as PAY, separated by commas, and not {key}.")
    return keys


def has_jira(settings: Settings) -> bool:
    return bool(settings.jira_url)


def has_code(settings: Settings) -> bool:
    return bool(settings.code_repositories)


SERVICES: dict[str, Callable[[Settings], bool]] = {
    "jira": has_jira,
    "gitlab": lambda settings: bool(settings.gitlab_token),
    "confluence": lambda settings: bool(settings.confluence_url),
}


def services_in(settings: Settings) -> list[str]:
    return [kind for kind, is_set_up in SERVICES.items() if is_set_up(settings)]


def has_knowledge(settings: Settings) -> bool:
    return bool(services_in(settings)) or has_code(settings)
