from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from services.core import Period, Trust
from services.search.passages import SIZE, passages
from services.search.prose import prose
from services.search.scope import take_named_period, take_recent_period
from services.vault.layout import DailyNoteLayout
from services.vault.markup import entry_text
from services.vault.note_details import describe_note

PIECES = [
    "\n",
    "\n\n",
    "\r\n",
    "# Title\n",
    "```\n",
    "09:30\n",
    "---\n",
    "A sentence. ",
    "x" * 450,
    "字" * 150,
]
markdown = st.lists(st.sampled_from(PIECES) | st.text(max_size=30), max_size=40).map("".join)


@given(markdown)
def test_passages_are_short_stretches_of_the_text_and_lose_no_letter(text):
    cut = [passage.text for passage in passages(text, Trust.OWNER)]
    assert all(piece in text and len(piece) <= 1.5 * SIZE for piece in cut)
    assert [*filter(str.isalnum, "".join(cut))] == [*filter(str.isalnum, text)]


@given(markdown, markdown)
def test_no_foreign_entry_passes_for_the_owners_words(own, foreign):
    note = f"{own}\n\n10:00 %%foreign%%\n{entry_text(f'{foreign}PLANTED{foreign}', (), Trust.FOREIGN)}\n"
    planted = [
        passage for passage in passages(note, Trust.OWNER) if "PLAN" in passage.text or "NTED" in passage.text
    ]
    assert {passage.trust for passage in planted} == {Trust.FOREIGN}


def test_a_paragraph_a_little_over_the_size_stays_whole():
    paragraph = ("A sentence. " * 40).strip()
    assert [passage.text for passage in passages(f"{paragraph}\n\n{paragraph}", Trust.OWNER)] == [
        paragraph
    ] * 2


def test_passages_follow_headings_but_not_comments_in_code():
    text = "# Trip\n## Food\nRamen.\n```sh\n# comment\n```\n## Trains\nFast.\n"
    assert [(passage.text, passage.headings) for passage in passages(text, Trust.OWNER)] == [
        ("# Trip\n## Food\nRamen.\n```sh\n# comment\n```", "Trip Food"),
        ("## Trains\nFast.", "Trip Trains"),
    ]


@pytest.mark.parametrize(
    "pattern", ["YYYY-MM-DD", "YYYY/MM/DD-ddd", "DD.MM.YY", "YYYYMMDD", "gggg/[W]ww/ddd"]
)
def test_a_daily_note_is_known_in_any_format(pattern):
    layout = DailyNoteLayout("Daily", pattern)
    assert layout.day_of(layout.path(date(2025, 12, 30))) == date(2025, 12, 30)
    assert layout.day_of("Clippings/2025-12-30.md") is None


@pytest.mark.parametrize(
    ("text", "read"),
    [
        (
            "## Keys\n| Key | Does |\n|:--|---|\n| `Ctrl+P` | **Opens** it. |",
            "Keys Key Does Ctrl+P Opens it.",
        ),
        (
            'See [the map](../maps/a.md#top "Map"), [[Trips/Kyoto|Kyoto]] or [[Nara]].',
            "See the map, Kyoto or Nara.",
        ),
        ("Read https://www.example.com/rye-bread?utm_source=x&id=7", "Read example com rye bread"),
        ('```js\nopen_file(<name>);\n```\n<a href="/b">Back</a>', "open file name Back"),
        ("One<br>two&nbsp;three", "One two three"),
        ("[Anna]: yes/no", "Anna: yes no"),
        ("At 9:30 it's -5°C, and 1,200.50 $ is 3% of 2026-03-08's sum!", None),
        ("Byłem u dentysty 🦷. 今天很好。", None),
        (":-)", None),
    ],
)
def test_the_model_reads_words_without_markup(text, read):
    assert prose(text) == (read or text)


def test_broken_frontmatter_keeps_the_properties_that_can_be_read():
    text = "---\nx: [open\ntags:\n- '#a/b'\naliases: [Kioto, 京都]\ndate: 2026-02-03\n---\n#c `#d` #1"
    note = describe_note("Trips/Kyoto.md", text, None)
    assert (note.names, note.tags, note.day) == (
        ("Kyoto", "Kioto", "京都", "Trips"),
        ("a/b", "c"),
        date(2026, 2, 3),
    )


@pytest.mark.parametrize(
    ("phrase", "first", "last"),
    [
        ("last March", "2026-03-01", "2026-03-31"),
        ("last January", "2026-01-01", "2026-01-31"),
        ("last month", "2026-12-01", "2026-12-31"),
        ("last week", "2027-01-04", "2027-01-10"),
        ("last Friday", "2027-01-08", "2027-01-08"),
        ("yesterday", "2027-01-14", "2027-01-14"),
        ("this year", "2027-01-01", "2027-12-31"),
        ("on 8 May, 2023", "2023-05-08", "2023-05-08"),
        ("May 8th, 2023", "2023-05-08", "2023-05-08"),
        ("2024-02", "2024-02-01", "2024-02-29"),
    ],
)
def test_times_in_a_query(phrase, first, last):
    today = date(2027, 1, 15)
    period = take_named_period(phrase, today)[1] or take_recent_period(phrase, today)[1]
    assert period == Period(date.fromisoformat(first), date.fromisoformat(last))
