from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from services.memory.fact import HEADINGS, new_fact, restates
from services.memory.sheet import COLUMNS, Sheet
from tests.memory.samples import HEADER, UNTIDY

DAY = date(2027, 1, 15)
MARKUP = [
    "|",
    "\\",
    "\\|",
    "\n",
    "\r\n",
    "<br>",
    "&amp;",
    "&#124;",
    "`",
    "%%",
    "[[a|b]]",
    "---",
    "## ",
    "<!--",
]
texts = st.lists(st.sampled_from(MARKUP) | st.text(max_size=6), max_size=8).map("".join)
statements = st.tuples(texts, texts).map("x".join)
facts = st.builds(
    new_fact,
    statements,
    st.sampled_from(list(HEADINGS)),
    st.sampled_from(["core", "minor"]),
    st.just(DAY),
    st.just("[[Daily/2027-01-15|a note]]"),
)


def fact(statement, topic="health", importance="normal"):
    return new_fact(statement, topic, importance, DAY, "chat")


def rendered_rows(content):
    """The cells of each body row, as a Markdown renderer sees them."""
    rows = []
    for token in MarkdownIt().enable("table").parse(content.decode()):
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline" and token.level == 4:
            rows[-1].append(
                "".join("\n" if part.content == "<br>" else part.content for part in token.children)
            )
    return [row for row in rows if row[0] != "id"]


@pytest.mark.parametrize(
    "statement",
    ["Tea | coffee", "First\nsecond", "Knows [[Anna Nowak|Ania]]", r"C:\ and a\|b \ ", "<br> &amp; %% `x`"],
)
def test_awkward_text_reads_back_and_renders_in_its_own_cell(statement):
    sheet = Sheet(None)
    sheet.add(fact(statement))
    assert [row.statement for row in Sheet(sheet.content).facts] == [statement.strip()]
    [row] = rendered_rows(sheet.content)
    assert (row[1], row[COLUMNS.index("status")]) == (statement.strip(), "active")


@given(st.lists(facts, min_size=1, max_size=4), st.sampled_from([None, UNTIDY.encode()]))
def test_any_fact_survives_writing_and_reading(new, content):
    sheet = Sheet(content)
    earlier = sheet.facts
    for each in new:
        sheet.add(each)
    assert sorted(Sheet(sheet.content).facts, key=repr) == sorted(earlier + new, key=repr)
    assert [row[7] for row in rendered_rows(sheet.content) if row[0] in {f.id for f in new}] == [
        "active"
    ] * len(new)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode().replace(b"Prose", b"Pr\xf3se"),
        lambda text: text.replace("## Zdrowie i S", "## 🩺 ZDROWIE & s").encode(),
        lambda text: text.replace("|\n|  | Nie", "|\n\n|  | Nie").encode(),
    ],
)
def test_a_file_as_people_save_it_holds_the_same_facts_and_keeps_its_bytes(saved):
    sheet = Sheet(saved(UNTIDY))
    assert sheet.facts == Sheet(UNTIDY.encode()).facts
    assert [row.statement for row in sheet.facts] == ["Biega rano", "Nie pije kawy", "Mieszka w Porto"]
    sheet.add(new := fact("Śpi długo", importance="core"))
    sheet.remove(new)
    assert sheet.content == saved(UNTIDY)


def test_a_changed_row_keeps_its_other_cells_and_the_table_gains_no_column():
    sheet = Sheet(UNTIDY.encode())
    sheet.change(sheet.facts[0], replace(sheet.facts[0], importance="core"))
    assert sheet.content.decode() == UNTIDY.replace("moja uwaga", "moja uwaga; importance: core")
    assert sheet.facts[0].is_core and sheet.facts[0].notes == "moja uwaga"


def test_a_missing_section_is_added_in_the_language_of_the_file():
    sheet = Sheet(UNTIDY.encode())
    sheet.add(fact("Leci do Tokio", "travel"))
    assert sheet.content.decode().startswith(f"{UNTIDY}\n\n## Podróże\n\n| id |")


@pytest.mark.parametrize(
    ("row", "statement", "notes"),
    [
        ("| a | Tea | coffee | food | 0.5 | 2025-01-02 | | | active | |", "Tea | coffee", ""),
        ("| a | Tea | food | 0.5 | 2025-01-02 | | [[b|c]] | active | |", "Tea", ""),
        ("| a | Tea | food | 0.5 | 2025-01-02 | | diary | active | x | y |", "Tea", "x | y"),
        ("| a | Tea | food | 0.5 | 2025-01-02 | | | active | x | y |", "Tea", "x | y"),
    ],
)
def test_rows_with_unescaped_pipes_are_read(row, statement, notes):
    [read] = Sheet(f"## Finance\n{HEADER}{row}\n".encode()).facts
    assert (read.statement, read.first_seen, read.status, read.notes) == (
        statement,
        "2025-01-02",
        "active",
        notes,
    )


def test_a_row_in_a_table_without_a_status_moves_to_one_that_can_date_it():
    sheet = Sheet(b"## Travel\n\n| Statement |\n|---|\n| Lives in Porto |\n")
    sheet.change(sheet.facts[0], replace(sheet.facts[0], status="ended 2027-01-15"))
    assert [row.dated for row in sheet.facts] == ["Lives in Porto (no longer true since 2027-01-15)"]


def test_the_example_vault_of_mnemosyne_core_opens_as_it_is(test_data):
    content = (test_data / "vaults/mnemosyne/30 AI Assistant/memory/persistent_memory.md").read_bytes()
    sheet = Sheet(content)
    assert len(sheet.facts) == content.count(b"\n| ") - 2 * content.count(b"\n| id |")
    assert all(row.is_current for row in sheet.facts)
    assert next(row for row in sheet.facts if row.id == "work-company").topic == "work"
    sheet.add(fact("Has asthma"))
    assert [line for line in sheet.content.splitlines() if b"asthma" not in line] == content.splitlines()


@pytest.mark.parametrize(
    ("older", "newer", "same"),
    [
        ("Is allergic to walnuts", "Has a severe walnut allergy.", True),
        ("Ma alergię na orzechy", "Alergia na orzechy włoskie", True),
        ("对核桃过敏", "我对核桃过敏。", True),
        ("Lives in Porto", "Lives in Graz", False),
        ("Takes 50 mg of iron", "Takes 20 mg of iron", False),
        ("Has a dog", "Is afraid of the neighbour's dog", False),
        ("Sister works at Erste", "Works at Erste", False),
    ],
)
def test_a_rewording_is_told_from_another_fact(older, newer, same):
    assert restates(newer, older) is same


OWN_TABLE = b"## Doma\n\n|Statement|Status|Who said|\n|-|-|-|\n| Lives in Brno | active | Mum, in May |\n"


def test_a_row_stays_in_the_owners_small_table_if_that_can_hold_the_change():
    [old] = (sheet := Sheet(OWN_TABLE)).facts
    sheet.change(old, replace(old, status="ended"))
    assert sheet.content == OWN_TABLE.replace(b"active", b"ended")


@pytest.mark.parametrize("change", [{"topic": "travel"}, {"last_seen": "2027-01-15"}, {"importance": "core"}])
def test_a_row_that_must_move_takes_the_owners_own_cells_along(change):
    [old] = (sheet := Sheet(OWN_TABLE)).facts
    sheet.change(old, new := replace(old, **change))
    assert sheet.facts == [replace(new, notes="who_said: Mum, in May")]


@pytest.mark.parametrize("headings", [b"|", b"Link|Link"])
def test_columns_with_one_name_or_none_keep_their_cells(headings):
    table = b"|Statement|Status|%b|\n|-|-|-|-|\n|Lives in Brno| active |first|second|\n" % headings
    [old] = (sheet := Sheet(table)).facts
    sheet.change(old, replace(old, status="ended"))
    assert sheet.content == table.replace(b"active", b"ended")


def test_headings_in_bold_still_name_their_columns():
    [fact] = Sheet(b"| **Statement** | **Status** |\n| - | - |\n| Smokes | ended |\n").facts
    assert (fact.statement, fact.is_current) == ("Smokes", False)
