"""Jira, GitLab, Confluence and source code. All of it is other people's text."""

from collections.abc import Collection, Iterator

from config import Settings
from services.core.corpus import Corpus, Unread
from services.work.configured import SERVICES, has_code
from services.work.items import WorkItems


def _stored(kind: str) -> Corpus:
    def documents(keys: Collection[str] | None, *, work_items: WorkItems) -> Iterator[Unread]:
        return work_items.documents(kind, keys)

    return Corpus(kind=kind, documents=documents, when=SERVICES[kind])


def source_files(keys: Collection[str] | None, *, settings: Settings) -> Iterator[Unread]:
    from services.work.code import files

    return files(settings)


JIRA, GITLAB, CONFLUENCE = _stored("jira"), _stored("gitlab"), _stored("confluence")
CODE = Corpus(kind="code", documents=source_files, when=has_code)
