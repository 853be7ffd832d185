import errno
import os
import resource
import signal
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from services.core import DaywardError, Trust
from services.vault.ai_log import AiLog
from services.vault.daily_notes import DailyNotes
from services.vault.journal import JournalEntry
from services.vault.markup import entry_text


@pytest.mark.parametrize(
    ("before", "added"),
    [
        (b"", b"09:30\na\nb #Run\n"),
        (b"x", b"\n\n09:30\na\nb #Run\n"),
        (b"x\n", b"\n09:30\na\nb #Run\n"),
        (b"x\n\n", b"09:30\na\nb #Run\n"),
        (b"\xef\xbb\xbfx\r\ny", b"\r\n\r\n09:30\r\na\r\nb #Run\r\n"),
        (b"x\n \n", b"09:30\na\nb #Run\n"),
        (b"caf\xe9\n", b"\n09:30\na\nb #Run\n"),
        (b"```js\ncode", b"\n```\n\n09:30\na\nb #Run\n"),
    ],
)
def test_entry_follows_one_blank_line_and_undo_restores_every_byte(notes, now, today, before, added):
    today.write_bytes(before)
    entry = notes.append("k", "a\r\nb\n", now, ["Run"])
    assert entry == JournalEntry("k", date(2027, 1, 15), today.name, "09:30", "a\nb", ("Run",), Trust.OWNER)
    assert today.read_bytes() == before + added
    notes.remove("k")
    assert today.read_bytes() == before


def test_a_key_is_written_once_and_equal_texts_are_both_kept(notes, now, today, root):
    for key in "aab":
        notes.append(key, "tea", now)
    assert today.read_text() == "09:30\ntea\n\n09:30\ntea\n"
    assert list(root.iterdir()) == [today]


def test_the_day_is_the_owners(notes):
    entry = notes.append("k", "late", datetime(2027, 1, 15, 23, 10, tzinfo=UTC))
    assert (entry.path, entry.label) == ("2027-01-16.md", "00:10")


@pytest.mark.parametrize("text", ["", " \r\n\t", "\u200b"])
def test_blank_text_is_refused(notes, now, text):
    with pytest.raises(DaywardError, match="empty"):
        notes.append("k", text, now)
    assert notes.last() is None


def test_tags_are_made_valid_and_not_repeated(notes, now, today):
    tags = ["#Sleep", "sleep", "deep work!", "run", "2027", "#", "żółć/नींद", "a\n%%b"]
    notes.append("k", "A #Run", now, tags)
    assert today.read_text() == "09:30\nA #Run #Sleep #deep-work #_2027 #żółć/नींद #a-b\n"


@pytest.mark.parametrize("trust", Trust)
@pytest.mark.parametrize(
    "text", ["```py\nx", "```\nx\n```", "````\n```\nx", "~~~", "- ```\n  x", "> ```\n> x"]
)
def test_code_swallows_neither_tags_nor_later_entries(notes, now, today, text, trust):
    notes.append("a", text, now, ["Tag"], trust)
    notes.append("b", "later", now)
    prose = [token.content for token in MarkdownIt().parse(today.read_text()) if token.type == "inline"]
    assert prose[-2].endswith("#Tag")
    assert prose[-1] == "09:30\nlater"


def test_an_open_comment_is_closed(notes, now, today):
    notes.append("a", "sure %% or not", now, ["Tag"])
    assert today.read_text() == "09:30\nsure %% or not %% #Tag\n"


def test_foreign_text_is_labelled_and_quoted(notes, now, today):
    notes.append("k", "one\r\r10:00\u2028two\x85three", now, ["Mail"], Trust.FOREIGN)
    assert today.read_text() == "09:30 %%foreign%%\n> one\n> \n> 10:00\n> two\n> three #Mail\n"


PIECES = ["<%", "%>", "<", "%", "`", "```dataviewjs", "~~~", "$=", "$", "=", "\\", "&lt;", "&#37;", "!", "\t"]
PIECES += ["[a](b)", "<img src=x>", "\n", "\r", "\u2029", "\x0c", "    ", " ", "- ", "x"]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), min_size=10, max_size=10))
def test_foreign_text_stays_quoted_and_inert(texts):
    for text in texts:
        quoted = entry_text(f"x{text}", (), Trust.FOREIGN)
        assert all(line.startswith("> ") for line in quoted.splitlines())
        assert not any(mark in quoted for mark in ("<%", "%>", "%%"))
        for block in MarkdownIt().parse(quoted):
            assert block.type not in ("fence", "html_block")
            assert block.type != "code_block" or not block.content.strip().startswith(("=", "$="))
            for span in block.children or []:
                assert span.type not in ("code_inline", "html_inline", "image")
                assert "<%" not in span.content


def test_entries_wait_for_an_unmounted_vault_and_keep_their_order(vault_with, db, clock, now, tmp_path):
    disk = tmp_path / "disk"
    notes = DailyNotes(vault_with(VAULT_PATH=disk), db, clock)
    assert "VAULT_PATH" in notes.append("a", "first", now).waiting
    notes.append("b", "second", now)
    assert [entry.key for entry in notes.flush()] == ["a", "b"]
    assert notes.has_waiting()
    assert not disk.exists()

    (disk / ".obsidian").mkdir(parents=True)
    (disk / ".obsidian/daily-notes.json").write_text('{"folder": "Days"}')
    assert notes.append("c", "third", now).waiting is None
    assert (disk / "Days/2027-01-15.md").read_text() == "09:30\nfirst\n\n09:30\nsecond\n\n09:30\nthird\n"
    assert notes.append("a", "first", now).path == "Days/2027-01-15.md"
    assert not notes.has_waiting()


@pytest.mark.parametrize("stray", [".DS_Store", ".obsidian", ".Trashes", "lost+found"])
@pytest.mark.parametrize("restarted", [False, True])
def test_nothing_is_written_into_an_empty_mount_point(
    vault_with, db, clock, now, root, today, restarted, stray
):
    notes = DailyNotes(vault_with(), db, clock)
    notes.append("a", "one", now)
    disk = root.rename(root.with_name("disk"))
    root.mkdir()
    (root / stray).mkdir()
    notes = DailyNotes(vault_with(), db, clock) if restarted else notes
    assert "not mounted" in notes.append("b", "two", now).waiting
    assert [path.name for path in root.iterdir()] == [stray]
    (root / stray).rmdir()
    disk.replace(root)
    assert notes.flush() == []
    assert today.read_text() == "09:30\none\n\n09:30\ntwo\n"


def test_undoing_a_vaults_only_entry_is_not_taken_for_a_missing_disk(notes, now):
    notes.remove(notes.append("a", "one", now).key)
    assert notes.append("b", "two", now).waiting is None


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_an_entry_waits_for_a_note_that_is_not_utf8(notes, now, today, encoding):
    today.write_text("Café\n", encoding)
    assert "2027-01-15.md is not UTF-8" in notes.append("a", "tea", now).waiting
    assert "not UTF-8" in notes.read_days([now.date()])[0].unreadable
    today.write_text(today.read_text(encoding))
    assert notes.flush() == []
    assert today.read_text() == "Café\n\n09:30\ntea\n"


def test_an_evicted_note_is_not_replaced_and_holds_up_no_other_day(notes, now, today, put):
    stub = put(".2027-01-15.md.icloud", "")
    assert "iCloud" in notes.append("a", "today", now).waiting
    assert notes.append("b", "tomorrow", now + timedelta(days=1)).waiting is None
    assert not today.exists()
    assert "iCloud" in notes.read_days([date(2027, 1, 15)])[0].unreadable
    stub.unlink()
    today.write_text("old\n")
    assert notes.flush() == []
    assert notes.read_days([date(2027, 1, 15)])[0].text == "old\n\n09:30\ntoday\n"


@pytest.mark.parametrize("existing", [True, False])
def test_a_write_that_runs_out_of_room_leaves_nothing_behind(notes, now, today, root, existing):
    before = b"x" * 2_000_000
    if existing:
        today.write_bytes(before)
    else:
        (root / ".obsidian").mkdir()
        (root / ".obsidian/daily-notes.json").write_text('{"template": ".obsidian/t"}')
        (root / ".obsidian/t.md").write_bytes(before)
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 10, limits[1]))
    try:
        entry = notes.append("k", "more than fits", now)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert "cannot be written" in entry.waiting
    assert [path.read_bytes() for path in root.iterdir() if path.is_file()] == [before] * existing
    assert notes.flush() == []
    assert today.read_bytes() == before + b"\n\n09:30\nmore than fits\n"


def test_a_read_only_vault_makes_the_entry_wait(notes, now, today, monkeypatch):
    def refuse(path, *_):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    today.write_text("x\n")
    with monkeypatch.context() as patch:  # Permissions do not stop root, as whom CI may run.
        patch.setattr(os, "open", refuse)
        assert "Read-only" in notes.append("k", "text", now).waiting
        with pytest.raises(DaywardError, match="wait to be written"):
            notes.check()
    assert notes.flush() == []
    assert today.read_text() == "x\n\n09:30\ntext\n"


def test_threads_lose_and_double_nothing(notes, now, today):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: notes.append(str(n // 2), f"n{n // 2}", now), range(40)))
    assert sorted(today.read_text().strip().split("\n\n")) == sorted(f"09:30\nn{n}" for n in range(20))


def test_only_the_owners_visible_entries_are_offered_for_reflection(vault_with, db, clock, now, put):
    put(".obsidian/daily-notes.json", {"format": "YYYY/MM-DD"})
    put("2025/.01-15.md.icloud", "")
    notes = DailyNotes(vault_with(PRIVATE_FOLDERS="2026"), db, clock)
    notes.append("later", "x", now + timedelta(hours=1))
    notes.append("earlier", "x", now)
    notes.append("foreign", "x", now, trust=Trust.FOREIGN)
    notes.append("private", "x", now.replace(year=2026))
    notes.append("waiting", "x", now.replace(year=2025))
    notes.append("removed", "x", now)
    notes.remove("removed")
    assert notes.last().key == "waiting"
    assert [entry.key for entry in notes.unreflected()] == ["earlier", "later"]
    notes.mark_reflected(["earlier"])
    assert [entry.key for entry in notes.unreflected()] == ["later"]


def test_ai_log_has_mnemosynes_format_and_its_own_keys(vault, notes, db, clock, now, root):
    log = AiLog(vault, db, clock)
    notes.append("a", "note", now)
    for _ in range(2):
        entry = log.append("a", "morning_report", "Slept well.", now, Trust.OWNER)
    log.append("b", "reflection", "They wrote\n## Hi", now, Trust.FOREIGN)
    assert Path(entry.path) == Path("30 AI Assistant/memory/logs/2027-01-15_ai_log.md")
    assert (root / entry.path).read_text() == (
        "# AI Assistant Log - 2027-01-15\n\n## Morning_Report - 09:30:00\n\nSlept well.\n\n---\n\n"
        "## Reflection - 09:30:00\n\n%%foreign%%\n> They wrote\n> ## Hi\n\n---\n"
    )
    assert notes.last().text == "note"


def test_a_claimed_entry_loses_its_label_and_still_runs_no_code(notes, now, today):
    notes.append("k", "Mine `x`", now, ["tag"], Trust.FOREIGN)
    for _ in range(2):
        assert notes.claim("k").trust is Trust.OWNER
        assert today.read_text() == "09:30\nMine \\`x\\` #tag\n"
