import itertools

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from services.core import DaywardError, Trust

keys = map(str, itertools.count())


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    before=st.none()
    | st.binary(max_size=6).map(lambda data: data and "żółć żółć".encode() + data)
    | st.sampled_from([b"a\r\n", b"a\r", b"a\n\n\n", b"```\na"]),
    texts=st.lists(st.sampled_from(["a", "a\nb", "a\n\nb", "ab", "```"]), min_size=1, max_size=4),
    data=st.data(),
)
def test_removing_all_entries_in_any_order_restores_the_file(notes, now, today, before, texts, data):
    (today.parent / ".obsidian").mkdir(exist_ok=True)
    today.unlink(missing_ok=True)
    if before is not None:
        today.write_bytes(before)
    added = [notes.append(next(keys), text, now).key for text in texts]
    for key in data.draw(st.permutations(added)):
        notes.remove(key)
    assert (today.read_bytes() if today.exists() else None) == before


def test_undo_takes_the_right_twin_and_keeps_the_owners_edits(notes, now, today):
    for key, text in [("a", "tea"), ("b", "walk"), ("c", "tea")]:
        notes.append(key, text, now)
    today.write_bytes(b"top \xff\n\n" + today.read_bytes() + b"\nmine\n")
    notes.remove("a")
    assert today.read_bytes() == b"top \xff\n\n09:30\nwalk\n\n09:30\ntea\n\nmine\n"


def test_undo_is_repeatable_and_final(notes, now, today):
    notes.append("a", "tea", now)
    notes.append("b", "tea", now)
    assert notes.remove("b") == notes.remove("b") == notes.append("b", "tea", now)
    assert notes.last().key == "a"
    assert today.read_text() == "09:30\ntea\n"
    assert notes.last().key == "a"
    with pytest.raises(DaywardError, match="removed"):
        notes.replace("b", "coffee", Trust.OWNER)
    with pytest.raises(DaywardError, match="no such"):
        notes.remove("unknown")


def test_a_note_made_from_the_template_is_deleted_unless_the_owner_wrote_in_it(notes, now, today, put):
    put(".obsidian/daily-notes.json", {"template": "T"})
    put("T.md", "- [ ] run")
    notes.append("a", "tea", now)
    notes.remove("a")
    assert not today.exists()
    notes.append("b", "tea", now)
    today.write_text(today.read_text().replace("[ ]", "[x]"))
    notes.remove("b")
    assert today.read_text() == "- [x] run"


@pytest.mark.parametrize("edited", ["09:30\ntea\n\n09:30\ntea, green\n", "09:30\ncola\n\n09:30\ntea\n", ""])
def test_an_entry_that_the_owner_changed_is_left_alone(notes, now, today, edited):
    notes.append("a", "tea", now)
    notes.append("b", "tea", now)
    today.write_text(edited)
    with pytest.raises(DaywardError, match="changed"):
        notes.remove("b")
    with pytest.raises(DaywardError, match="changed"):
        notes.replace("b", "coffee", Trust.OWNER)
    assert today.read_text() == edited


def test_replace_corrects_in_place_and_keeps_line_endings_and_permissions(notes, now, today):
    today.write_bytes(b"x\r\n")
    today.chmod(0o600)
    notes.append("a", "tee", now, ["Drink"])
    notes.append("b", "walk", now)
    assert notes.replace("a", "tea\nhot", Trust.FOREIGN).trust is Trust.FOREIGN
    assert (
        today.read_bytes() == b"x\r\n\r\n09:30 %%foreign%%\r\n> tea\r\n> hot #Drink\r\n\r\n09:30\r\nwalk\r\n"
    )
    notes.remove("b")
    notes.remove("a")
    assert today.read_bytes() == b"x\r\n"
    assert today.stat().st_mode & 0o777 == 0o600


def test_waiting_entries_can_be_corrected_and_removed(notes, now, today, root):
    root.rmdir()
    notes.append("a", "tee", now)
    notes.append("b", "oops", now)
    assert notes.replace("a", "tea", Trust.OWNER).waiting
    notes.remove("b")
    root.mkdir()
    assert notes.flush() == []
    assert today.read_text() == "09:30\ntea\n"


def test_twins_that_the_owner_wrote_or_deleted_do_not_mislead_undo(notes, now, today):
    today.write_text("09:30\ntea\n")
    notes.append("a", "tea", now)
    today.write_text("09:30\ntea\n\n09:30\ncola\n")
    with pytest.raises(DaywardError, match="changed"):
        notes.remove("a")
    today.unlink()
    notes.append("b", "tea", now)
    notes.remove("b")
    assert not today.exists()
