import pytest

from tests.support.fake_web import FakeWeb


@pytest.fixture
def site(owner):
    with FakeWeb() as server:
        server.attach(owner.app)
        yield server
