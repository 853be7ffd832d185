import pytest

from tests.support.in_process import Owner


@pytest.fixture
def owner(tmp_path, driven_time):
    return Owner(tmp_path, driven_time)


@pytest.fixture
def app(owner):
    return owner.app


@pytest.fixture
def saved(tmp_path):
    def save(content, name="export.csv"):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
