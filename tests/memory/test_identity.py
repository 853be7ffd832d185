"""Two rows may read the same. A change meets the one that was meant, and no other byte."""

import pytest

from services.memory.sheet import Sheet
from tests.memory.samples import HEADER
from tests.support.in_process import shown

PAST = "Lives in Porto (no longer true since 2020-05-01)"


@pytest.fixture(params=[("a", "b"), ("", ""), ("a", "a")], ids=["ids", "no ids", "one id twice"])
def rows(request, file):
    first, second = request.param
    old = f"| {first} |  Lives in Porto | | | 2018-01-01 | | | superseded 2020-05-01 | |\n"
    new = f"| {second} | Lives in Porto   | | | 2024-01-01 | | | active | |\n"
    file.write_text(f"## Travel\n\n{HEADER}{old}{new}")
    return old, new


async def card_of(owner, number):
    [card] = await owner.tap(*await owner.command("/memory porto"), number)
    return card


async def test_the_buttons_of_history_leave_the_present_alone(owner, file, known, rows):
    card = await card_of(owner, "1")
    assert PAST in shown(card)
    await owner.tap(card, "Correct")
    await owner.reply("Lives in Braga")
    assert known() == [PAST.replace("Porto", "Braga"), "Lives in Porto"] and rows[1] in file.read_text()
    assert "nothing was done" in shown(*await owner.tap(card, "Forget"))


@pytest.mark.parametrize("number", [1, 2])
async def test_forget_deletes_one_row_however_often_it_is_tapped(owner, file, rows, number):
    before = file.read_text()
    [question] = await owner.tap(await card_of(owner, str(number)), "Forget")
    for _ in range(2):
        await owner.tap(question, "Yes, forget it")
    assert file.read_text() == before.replace(rows[number - 1], "")


@pytest.mark.parametrize(("words", "left"), [("Lives in Porto", PAST), (PAST, "Lives in Porto")])
async def test_a_tool_names_history_as_it_is_listed(owner, model, call, known, rows, words, left):
    await call("list_facts")
    assert model.requests[-1].tool_results == [f"Travel:\n- Lives in Porto\n- {PAST}"]
    await call("change_fact", action="end", statement=PAST)
    assert len(await owner.app.index.find("Porto")) == 2
    receipt, *_ = await call("change_fact", action="forget", statement=words)
    assert known() == [left]
    await owner.tap(receipt, "Undo")
    assert set(known()) == {PAST, "Lives in Porto"}


async def test_a_card_for_the_present_does_not_forget_history(owner, call, file, known, rows):
    card, *_ = await call("change_fact", {"foreign_source": "forward"}, action="forget", statement="Porto")
    file.write_text(file.read_text().replace(rows[1], ""))
    await owner.tap(card, "Approve")
    assert known() == [PAST]


async def test_rows_that_differ_only_in_a_column_of_the_owners_are_two(owner, file):
    first = "## Travel\n\n| statement | who |\n|---|---|\n| Lives in Porto | me |\n"
    file.write_text(f"{first}| Lives in Porto | Ana |\n")
    [question] = await owner.tap(await card_of(owner, "2"), "Forget")
    for _ in range(2):
        await owner.tap(question, "Yes, forget it")
    assert file.read_text() == first


def test_a_row_with_an_id_is_the_same_fact_in_other_words():
    before, after = (Sheet(f"{HEADER}| a | {words} |\n".encode()).facts[0] for words in ("Runs", "Swims"))
    assert before.ref == after.ref and before.handle != after.handle
