import pytest

from tests.support.fake_model import Reply


@pytest.fixture
def switch(owner):
    def write(**skills):
        owner.app.personas.path.write_text(
            "skills:\n" + "".join(f"  {n}: {on}\n" for n, on in skills.items())
        )

    return write


@pytest.fixture
def use(owner, model):
    """Have the model make these calls. Gives their results, and what the owner gets but the reply."""

    async def calling(*calls, **labels):
        model.script(Reply(calls=list(calls)), Reply("Done."))
        sent = await owner.say("Go on.", **labels)
        return model.requests[-1].tool_results, [
            message for message in sent if not message.text.startswith("Done.")
        ]

    return calling
