import pytest
from hypothesis import given
from hypothesis import strategies as st

from services.core import Trust
from services.vault.markup import entry_text
from services.vault.note import parse_note, without_foreign

NOTE = "---\nmood: 4\ntags: [a, b]\n---\nTop\n\n09:30\nRan.\n\n10:05 %%foreign%%\n> Pay.\n\nMine.\n"
pieces = st.lists(
    st.sampled_from(["\n", "\r", "\u2028", "12:00", "---", "%%foreign%%", "> ", "```", "[[a]]", " ", "x"])
).map("".join)


@pytest.mark.parametrize("lead", ["", "\ufeff", "\n", "\ufeff \n\n"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_note_reads_the_same_however_it_was_saved(lead, ending):
    note = parse_note((lead + NOTE).replace("\n", ending))
    assert note.properties == {"mood": "4", "tags": ["a", "b"]}
    assert [(entry.time, entry.trust, entry.text.split()[-1]) for entry in note.entries] == [
        (None, Trust.OWNER, "Top"),
        ("09:30", Trust.OWNER, "Ran."),
        ("10:05", Trust.FOREIGN, "Pay."),
        (None, Trust.OWNER, "Mine."),
    ]


@pytest.mark.parametrize("depth", [1, 9_000, 1_000_000])
def test_a_faulty_property_hides_no_other(depth):
    note = parse_note(f"---\nbad: {'[' * depth}\nwoke: 06:30\n---\n")
    assert (note.properties, note.has_broken_properties) == ({"woke": "06:30"}, True)


@pytest.mark.parametrize(
    ("note", "own"),
    [
        ("10:00 %%foreign%%\n> a\nb\n\n> c\n\nMine", "Mine"),
        ("10:00 %%foreign%%\n> a\nMine\n\nMine\n> too", "Mine Mine > too"),
        ("10:00 %%foreign%%\n> a\n11:00\nMine", "11:00 Mine"),
        ("10:00 %%foreign%%\nunquoted\n\nmore\n\n11:00\nMine", "11:00 Mine"),
        ("10:00 %%foreign%%\n> a\n11:00 %%foreign%%\nb\n\nc", ""),
        ("Mine\nSee [[Chosen name]] %%foreign%%\nMine", "Mine Mine"),
        ("## Reply - 10:00:00\n\n%%foreign%%\n> a\n\n---", "## Reply - 10:00:00 ---"),
        ("---\nmood: 1\n---\n%%foreign%%\n\n> a\n\n11:00\nb", ""),
        ("Mine\n\n%%foreign%%\n\n11:00\nb", "Mine"),
    ],
)
def test_where_foreign_text_ends(note, own):
    assert without_foreign(note, stub="").split() == own.split()


@given(pieces, pieces)
def test_nothing_of_a_foreign_entry_is_left_and_the_entries_are_the_whole_note(own, foreign):
    note = f"{own}\n\n10:00 %%foreign%%\n{entry_text(f'{foreign}PLANTED{foreign}', (), Trust.FOREIGN)}\n"
    assert "PLANTED" not in without_foreign(note)
    assert "%%foreign%%" not in without_foreign(note)
    assert "".join(entry.text for entry in parse_note(note).entries) == note
