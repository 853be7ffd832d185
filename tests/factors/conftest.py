import json
from datetime import date, timedelta

import pytest

from services.core import Period
from tests.support.fake_model import Reply

TODAY = date(2027, 1, 15)


def jan(number):
    return date(2027, 1, 1) + timedelta(days=number - 1)


def write(owner, notes, folder=""):
    """Notes by their day of January 2027, which may be 0 or less."""
    (owner.vault / folder).mkdir(exist_ok=True)
    for number, text in notes.items():
        (owner.vault / folder / f"{jan(number)}.md").write_bytes(text.encode())


def configure(owner, template=None, **settings):
    (owner.vault / ".obsidian").mkdir(exist_ok=True)
    if template:
        (owner.vault / "Template.md").write_text(template)
        settings["template"] = "Template"
    (owner.vault / ".obsidian" / "daily-notes.json").write_text(json.dumps(settings))


def columns(owner):
    """The table as {factor: {day of January: value}}."""
    found = {}
    for day, values in owner.app.factors.table(Period.ending(TODAY, 1000)).items():
        for name, value in values.items():
            found.setdefault(name, {})[(day - jan(0)).days] = value
    return found


@pytest.fixture
def drinker(owner):
    write(
        owner, {10: "A glass with dinner #wine", 11: "Quiet.", 12: "Pub quiz #beer", 13: "Rain.", 14: "#wine"}
    )
    return owner


async def by_chat(owner, model, tool, arguments, **labels):
    model.script(
        Reply(calls=[("search_tools", {"query": tool})]), Reply(calls=[(tool, arguments)]), Reply("Done.")
    )
    return await owner.say("Please.", **labels)
