import pytest

from services.core import Unavailable
from services.twin import matrix
from tests.dashboard.conftest import loans, open_page, page, phone, served  # noqa: F401
from tests.twin.office import Office
from tests.twin.synapse import running_synapse


@pytest.fixture(scope="session")
def synapse(tmp_path_factory):
    with running_synapse(tmp_path_factory.mktemp("synapse")) as url:
        yield url


@pytest.fixture
def office(synapse, tmp_path, driven_time, model):
    return Office(synapse, tmp_path, driven_time, model)


@pytest.fixture
def fail_once(monkeypatch):
    def fail_once(arrived):
        async def cut_short(*arguments):
            patch.undo()
            if arrived:
                await matrix.send(*arguments)
            raise Unavailable("Matrix cannot be reached.")

        patch.setattr(matrix, "send", cut_short)

    with monkeypatch.context() as patch:
        yield fail_once
