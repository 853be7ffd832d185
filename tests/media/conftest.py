import pytest

from tests.media.samples import Phone


@pytest.fixture
async def phone(tmp_path, driven_time, telegram, model):
    phone = Phone(tmp_path, driven_time, telegram, model)
    yield phone
    phone.app.speaker.close()
    phone.app.index.close()
    await phone.bot.request.shutdown()
