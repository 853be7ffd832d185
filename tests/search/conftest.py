import pytest

from benchmarks.search_data import write_notes
from config import Settings

MODEL = Settings.model_fields["embedding_model"].default


@pytest.fixture
def write(owner):
    return lambda notes: write_notes(owner.vault, notes)


@pytest.fixture
def found(owner):
    """The paths that a search finds, best first."""

    async def found(query):
        return list(dict.fromkeys(hit.path for hit in await owner.app.index.find(query)))

    return found
