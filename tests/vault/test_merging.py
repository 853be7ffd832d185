import pytest
from hypothesis import given
from hypothesis import strategies as st

from services.vault.merging import merge_note

QUOTE = "\n10:05 %%foreign%%\n> Hello,\n> {}\n> Bye\n"
LIST = "---\ntags:\n  - a\n{}---\ntext\n"


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "merged"),
    [
        ("a\n", "a\n\nours\n", "a\n\ntheirs\n", "a\n\ntheirs\n\nours\n"),
        ("a", "a\n\nours\n", "a\ntheirs", "a\ntheirs\n\nours\n"),
        ("a\r\n", "a\r\n\r\nours\r\n", "a\r\ntheirs", "a\r\ntheirs\r\n\r\nours\r\n"),
        ("a\nb\n\n", "A\nb\n\n", "a\nB\n\n", "A\nB\n\n"),
        ("a\nb\nc\n", "a\nc\n", "a\nb\nc\nd\n", "a\nc\nd\n"),
        ("a\nb\n", "a\n", "a\nB\n", "a\nB\n"),
        ("a\n", "x\n\na\n", "y\n\na\n", "y\nx\n\na\n"),
        ("", "09:30\ntea\n", "09:30\ncake\n", "09:30\ncake\n09:30\ntea\n"),
        ("a\n", "a\n" + QUOTE.format(1), "a\n" + QUOTE.format(2), "a\n" + QUOTE.format(2) + QUOTE.format(1)),
        (
            "a\n" + QUOTE.format(1),
            "a\n",
            "a\n" + QUOTE.format(1) + "> PS\n",
            "a\n" + QUOTE.format(1) + "> PS\n",
        ),
        (None, "# Day\n## A\n## B\nours\n", "# Day\n## A\nplan\n## B\n", "# Day\n## A\nplan\n## B\nours\n"),
        (LIST.format(""), LIST.format("  - b\n"), LIST.format("  - c\n"), LIST.format("  - c\n  - b\n")),
        (LIST.format(""), LIST.format("x: 1\n"), LIST.format("y: 2\n"), LIST.format("y: 2\nx: 1\n")),
        ("a\n", "---\nx: 1\n---\na\n", "\ufeff---\ny: 2\n---\na\n", "\ufeff---\ny: 2\nx: 1\n---\na\n"),
        (None, "---\nmood: 4\n---\n", "---\nmood:\n---\nb\n", "---\nmood: 4\n---\nb\n"),
    ],
)
def test_changes_that_do_not_contradict_merge_silently(base, ours, theirs, merged):
    base = base if base is None else base.encode()
    assert merge_note(base, ours.encode(), theirs.encode()) == (merged.encode(), False, False)


def test_a_line_reworded_twice_stands_twice_and_a_property_once():
    assert merge_note(b"\xff\nb\n", b"\xff\nB\n", b"\xff\nBee\n") == (b"\xff\nBee\nB\n", True, False)
    old, ours, theirs = (f"---\nmood: {mood}\n---\n".encode() for mood in (1, 2, 3))
    assert merge_note(old, ours, theirs) == (theirs, False, True)


EDITS = st.lists(
    st.tuples(st.integers(0, 8), st.sampled_from(["add", "quote", "change", "delete"])), max_size=5
)


@given(EDITS, EDITS)
def test_whatever_a_side_wrote_stands_once_and_merging_again_changes_nothing(our_edits, their_edits):
    base = [f"base {number}\n" for number in range(5)]

    def edited(side, edits):
        units = list(base)
        for number, (place, kind) in enumerate(edits):
            new = QUOTE.format(f"{side} {number}") if kind == "quote" else f"{side} {number}\n"
            units[place : place + (kind in ("change", "delete"))] = [new] * (kind != "delete")
        return units

    ours, theirs = edited("ours", our_edits), edited("theirs", their_edits)
    old, our, their = ("".join(units).encode() for units in (base, ours, theirs))
    merged = merge_note(old, our, their).content
    for unit in {*base, *ours, *theirs}:
        assert merged.decode().count(unit) == (unit not in base or (unit in ours and unit in theirs))
    assert merge_note(old, merged, their).content == merged
