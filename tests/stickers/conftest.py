from tests.media.conftest import phone  # noqa: F401
