import pytest

from tests.support.synapse import running_synapse
from tests.twin.office import Office


@pytest.fixture(scope="session")
def synapse(tmp_path_factory):
    with running_synapse(tmp_path_factory.mktemp("synapse")) as url:
        yield url


@pytest.fixture
def office(synapse, tmp_path, driven_time, model):
    return Office(synapse, tmp_path, driven_time, model)
