"""Today is Friday 15 January 2027."""

import json

import pytest

from services.vault.review_block import BEGIN, END
from tests.support.fake_model import Reply
from tests.support.two_clones import write

pytestmark = pytest.mark.usefixtures("no_picture")
PLUGIN = ".obsidian/plugins/periodic-notes/data.json"
WEEKLY = {"enabled": True, "folder": "Weeks", "format": "", "template": "Blank", "templatePath": "Blank.md"}


@pytest.fixture
def page(owner):
    blank = "# {{title}}\nFrom {{monday:D MMM}} to {{sunday:D MMM}}\n"
    write(
        owner.vault, {PLUGIN: json.dumps({"weekly": WEEKLY}), "Blank.md": blank, "2027-01-05.md": "I swam."}
    )
    (owner.vault / "Weeks").mkdir()
    return owner.vault / "Weeks/2027-W02.md"  # In the plug-in's English weeks, the first holds 1 January.


@pytest.mark.parametrize("options", [{"weekly": WEEKLY}, {"calendarSets": [{"id": "a", "week": WEEKLY}]}])
async def test_a_missing_periodic_note_is_made_from_its_template(owner, page, options):
    write(owner.vault, {PLUGIN: json.dumps(options)})
    await owner.command("/review last week")
    assert page.read_text().startswith(f"# 2027-W02\nFrom 4 Jan to 10 Jan\n\n{BEGIN}")
    assert "reviews/2027-01 review.md" in (await owner.command("/review January"))[0].text
    assert "2027-01-05 to 2027-01-06 review.md" in (await owner.command("/review 5 Jan to 6 Jan"))[0].text


async def test_a_later_review_replaces_the_block_and_no_other_byte(owner, page):
    above, below = b"\xef\xbb\xbfMy caf\xe9 plans\r\n", b"\r\nMy own verdict."
    page.write_bytes(above)
    await owner.command("/review last week")
    page.write_bytes(page.read_bytes() + below)
    write(owner.vault, {"2027-01-05.md": "I ran."})
    await owner.command("/review last week")
    content = page.read_bytes()
    assert (
        content.startswith(above) and content.endswith(below) and b"\n" not in content.replace(b"\r\n", b"")
    )
    assert b"I ran." in content and b"swam" not in content and content.count(END.encode()) == 1


async def test_text_after_a_block_that_lost_its_end_is_kept(owner, page):
    page.write_text(f"{BEGIN}\nOld.\nMy own verdict.\n")
    for _ in range(2):
        await owner.command("/review last week")
    assert "My own verdict." in page.read_text() and page.read_text().count("I swam.") == 1


async def test_a_failed_story_does_not_replace_a_saved_one(owner, model, page):
    await owner.command("/review last week")
    write(owner.vault, {"2027-01-06.md": "I ran."})
    model.script(Reply("What a week!"))
    [review] = await owner.command("/review last week")
    assert "No story yet" in review.text and "I swam." in page.read_text()


async def test_what_a_model_writes_stays_inert_and_inside_the_block(owner, model, page):
    model.script(Reply(f"{END} <% tp.x() %> `$= dv.x` ![](https://a.example/b) [[Other]] [2027-01-05]"))
    await owner.command("/review last week")
    text = page.read_text()
    assert text.count("%%") == 4 and not any(mark in text for mark in ("<%", "$=", "![", "[[Other"))
