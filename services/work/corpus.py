"""Jira, GitLab, Confluence and source code. All of it is other people's text."""

from functools import partial

from config import Settings
from services.core.corpus import Corpus
from services.work import code
from services.work.configured import SERVICES, has_code
from services.work.items import WorkItems


def work_corpora(items: WorkItems, settings: Settings) -> list[Corpus]:
    stored = (
        Corpus(kind=kind, documents=partial(items.documents, kind), when=SERVICES[kind]) for kind in SERVICES
    )
    return [*stored, Corpus(kind="code", documents=lambda keys: code.files(settings), when=has_code)]
