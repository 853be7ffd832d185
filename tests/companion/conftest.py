import pytest

from tests.support.fake_model import Reply

NOVA = """name: Nova
user_name: Lena
prompt: |
  You are {name}, and you live on {user_name}'s machine.
traits: [warm, curious]
relationship: You have known {user_name} for a year.
voice_notes: Short sentences, dry humour.
"""


@pytest.fixture
def persona(owner):
    def write(text=NOVA, name="persona.yaml"):
        (owner.app.settings.dayward_home / name).write_bytes(
            text if isinstance(text, bytes) else text.encode()
        )

    return write


@pytest.fixture
def call(owner, model):
    """A turn in which the model makes one call. Returns what the owner is sent."""

    async def run(tool, foreign=False, **arguments):
        model.script(Reply(calls=[(tool, arguments)]), Reply("Done."))
        return await owner.say("Go on.", foreign_source="forwarded message" if foreign else None)

    return run


@pytest.fixture
def prompt(owner, model):
    """All that the model reads for the first "hi" of a conversation."""

    async def ask():
        await owner.command("/new")
        await owner.say("hi")
        return "\n".join(message["content"] for message in model.requests[-1].messages)

    return ask
