"""A search of the copy must find what reading every note finds."""

import os
import random
import shutil
import unicodedata

import pytest

from services.vault import folders
from services.vault.names import folded
from services.vault.text_search import TextSearch
from services.vault.view import VaultView

WORDS = (
    "Straße",
    "STRASSE",
    "Żółć",
    unicodedata.normalize("NFD", "żółć"),
    "zolc",
    "寿司",
    "a\0bcd",
    '"x*" OR',
)
QUERIES = (*WORDS, "ss", "ż", "e\nż", "bcd", "two/", ".MD", "nowhere", "\ud800ab")
PLACES = ("", "One/", "One/Two/", unicodedata.normalize("NFD", "Café/"), "Secret/", "Secret/In/", ".trash/")


def read_in_full(view, text, folder):
    wanted, inside = folded(text), set(view.under(folder))
    return {
        path: sum(wanted in folded(line) for line in note.splitlines()) or int(wanted in folded(note))
        for path, note in view.texts()
        if path in inside and (wanted in folded(note) or wanted in folded(path))
    }


def test_after_any_change_it_finds_what_a_full_read_does(vault_with, notes, root, put, monkeypatch):
    monkeypatch.setattr(folders, "SETTLED_NS", 20_000_000)  # or every note would count as just saved
    put("Secret/keep.md", "Straße")
    chance, vault = random.Random(1), vault_with(PRIVATE_FOLDERS="Secret")
    searches = [TextSearch(vault), TextSearch(vault)]  # as in two processes

    def any_path():
        return chance.choice(PLACES) + chance.choice(["a.md", "Straße.MD", "b.txt"])

    def any_text():
        return "".join(word + chance.choice([" ", "\n", "\r\n"]) for word in chance.choices(WORDS, k=4))

    changes = [
        *[lambda: put(any_path(), any_text())] * 4,
        lambda: put(any_path(), any_text().encode("utf-16")),
        lambda: put(any_path(), any_text()).replace(put(any_path(), "")),
        lambda: (root / any_path()).unlink(missing_ok=True),
        lambda: shutil.rmtree(root / "One", ignore_errors=True),
        lambda: (root / f"link{chance.random()}.md").symlink_to("Secret/keep.md"),
        lambda: put("2027-W02_memory.md", f"Straße\n**Sources:** [[{chance.choice(['a', 'Secret/keep'])}]]"),
    ]
    found = 0
    for _ in range(150):
        chance.choice(changes)()
        text, folder = chance.choice(QUERIES), chance.choice(["", "", "one", "One/Two", "Café"])
        expected = read_in_full(full := VaultView(vault, notes), text, folder)
        assert chance.choice(searches).find(view := VaultView(vault, notes), text, folder) == expected
        assert folder or view.unreadable == full.unreadable
        found += len(expected)
    assert found > 50


def test_only_a_changed_note_is_read_even_if_its_size_and_time_were_kept(vault, notes, put, monkeypatch):
    monkeypatch.setattr(folders, "SETTLED_NS", -1)
    note, read, read_listed = put("a.md", "cat"), [], vault.read_listed
    put("b.md", "dog")
    before = note.stat()
    TextSearch(vault).catch_up(VaultView(vault, notes))
    monkeypatch.setattr(vault, "read_listed", lambda file, path: read.append(path) or read_listed(file, path))
    while note.stat().st_ctime_ns == before.st_ctime_ns:
        os.utime(put("a.md", "dog"), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert TextSearch(vault).find(VaultView(vault, notes), "dog") == {"a.md": 1, "b.md": 1}
    assert read == ["a.md"]


def test_a_note_that_becomes_private_leaves_the_copy(vault_with, notes, put, tmp_path):
    put("Therapy/a.md", "a confession")
    copy = tmp_path / "home/index/text.db"
    for private in (None, "Therapy"):
        vault = vault_with(PRIVATE_FOLDERS=private)
        TextSearch(vault).catch_up(VaultView(vault, notes))
        assert (b"confession" in copy.read_bytes()) == (not private)


@pytest.mark.parametrize("harm", [lambda copy: copy.unlink(), lambda copy: copy.write_bytes(b"x" * 9000)])
def test_a_lost_or_damaged_copy_is_made_again(vault, notes, put, tmp_path, harm, monkeypatch):
    monkeypatch.setattr(folders, "SETTLED_NS", -1)
    put("a.md", "cat\ncat")
    (search := TextSearch(vault)).catch_up(VaultView(vault, notes))
    harm(tmp_path / "home/index/text.db")
    assert search.find(VaultView(vault, notes), "cat") == {"a.md": 2}


def test_damage_anywhere_in_the_copy_stops_no_search(vault, notes, put, tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "SETTLED_NS", -1)
    put("a.md", "the cat")
    for sound, damaged in [(b"the cat", b"\xffhe cat"), (b"stamp INTEGER", b"stomp INTEGER")]:
        TextSearch(vault).catch_up(VaultView(vault, notes))
        copy = tmp_path / "home/index/text.db"
        copy.write_bytes(copy.read_bytes().replace(sound, damaged))
        assert TextSearch(vault).find(VaultView(vault, notes), "cat") == {"a.md": 1}


async def test_the_nightly_audit_of_the_search_index_leaves_the_copy(owner):
    TextSearch(owner.app.vault).catch_up(VaultView(owner.app.vault, owner.app.notes))
    await owner.app.index.audit()
    assert (owner.app.settings.dayward_home / "index/text.db").exists()
