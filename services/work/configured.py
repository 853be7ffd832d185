"""Which parts of work are set up. Light enough to import when none is."""

from config import Settings


def listed(setting: str | None) -> list[str]:
    return list(dict.fromkeys(part.strip() for part in (setting or "").split(",") if part.strip()))


def has_jira(settings: Settings) -> bool:
    return bool(settings.jira_url)


def has_gitlab(settings: Settings) -> bool:
    return bool(settings.gitlab_token)


def has_confluence(settings: Settings) -> bool:
    return bool(settings.confluence_url)


def has_code(settings: Settings) -> bool:
    return bool(settings.code_repositories)


SERVICES = {"jira": has_jira, "gitlab": has_gitlab, "confluence": has_confluence}


def services_in(settings: Settings) -> list[str]:
    return [kind for kind, is_set_up in SERVICES.items() if is_set_up(settings)]


def has_events(settings: Settings) -> bool:
    """Whether anything could start a workflow."""
    return bool(services_in(settings) or settings.matrix_url)
