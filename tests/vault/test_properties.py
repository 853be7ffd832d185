import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from services.core import DaywardError
from services.vault.note import parse_note
from services.vault.properties import with_property

NOTE = '---\n# mine\ndate: 2027-01-15\nup:   "[[Home|🏠]]"\n{}\n\n# end\nlast: 010\n---\nmood: text\n'


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "value", "after"),
    [
        ("mood: 3  # of 5", 4, "mood: 4  # of 5"),
        ("mood:", "very good", "mood: very good"),
        ("'Mood' : ok", "[[Joy]]", "'Mood' : \"[[Joy]]\""),
        ("mood: |\n  a\n  b", True, "mood: true"),
        ("mood:\n- a\n- b", ["c", "no"], 'mood:\n- c\n- "no"'),
        ("mood: [a]", ["a", "b, c"], 'mood: [a, "b, c"]'),
        ("mood: a", ["żółć"], "mood:\n  - żółć"),
        ("mood:\n  deep:\n    - 1", "2027-02-01", "mood: 2027-02-01"),
    ],
)
def test_only_the_value_changes(before, value, after, ending):
    old, new = (NOTE.format(lines).replace("\n", ending) for lines in (before, after))
    assert with_property(old, "mood", value, ending) == new


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "---\nmood: 4\n---\n"),
        ("\ufefftext", "\ufeff---\nmood: 4\n---\ntext"),
        ("---\na: \udcff\n---", "---\na: \udcff\nmood: 4\n---"),
    ],
)
def test_a_new_property_goes_last(before, after):
    assert with_property(before, "mood", 4, "\n") == after


@pytest.mark.parametrize(
    "lines", ["a: [", "- list", "mood: 1\nmood: 2", "mood: &x 1\nb: *x", "b: &x 1\nmood: *x"]
)
def test_frontmatter_that_cannot_be_changed_safely_is_refused(lines):
    with pytest.raises(DaywardError):
        with_property(f"---\n{lines}\n---\n", "mood", 4, "\n")


@given(st.text() | st.lists(st.text(), max_size=3) | st.sampled_from(["a\n---\nb", "x: y", "#tag", "12:30"]))
def test_any_value_reads_back(value):
    note = with_property(NOTE.format("mood: 1"), "mood", value, "\n")
    assert yaml.safe_load(parse_note(note).yaml)["mood"] == value


def test_a_blank_line_above_the_frontmatter_makes_no_second_block():
    assert with_property("\n---\na: 1\n---\nText\n", "b", 2, "\n") == "\n---\na: 1\nb: 2\n---\nText\n"
