"""An address book and the other answers of a Mac, for the stand-in `osascript`."""

from services.apple import scripts
from services.apple.contacts import Recipient
from tests.support.fake_osascript import FakeOsascript

JANE = Recipient("Jane Doe", "+48601234567")
BOOK = [
    {"name": "Jane Doe", "phones": ["\u202a+48 601-234-567\u202c"], "emails": ["jane@example.org"]},
    {"name": "Zoë Brandt", "nickname": "Mum", "phones": ["+49 151 2345678"]},
    {"name": "Tom Reed", "phones": ["+44 (0)7700 900123"]},
]
OTHER_JANE = {"name": "Jane Smith", "phones": ["+1 202 555 0143"]}


def stand_in_mac(folder, monkeypatch=None):
    fake = FakeOsascript(folder, monkeypatch)
    fake.answer(scripts.LIST_CONTACTS, BOOK)
    fake.answer(scripts.SEND_MAIL, "true")
    fake.answer(scripts.ADD_NOTE, '"note-1"')
    fake.answer(scripts.ADD_REMINDER, '"reminder-1"')
    fake.answer(scripts.COUNT, 2)
    return fake


def messages_sent(fake):
    return [call.arguments for call in fake.calls_with(scripts.SEND_MESSAGE)]


def labels(message):
    return [button.label for row in message.buttons for button in row]


async def pass_seconds(owner, seconds):
    """What the bot sends while its countdown ticks on."""
    sent = []
    for _ in range(seconds):
        await owner.app.gate.release_due()
        owner.time.advance(seconds=1)
        sent += owner.delivered()
    return sent
