from tests.skills.conftest import switch, use  # noqa: F401
