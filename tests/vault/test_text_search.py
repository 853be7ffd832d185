"""A search of the copy must find what reading every note finds."""

import json
import os
import random
import shutil
import unicodedata
from types import SimpleNamespace
from urllib.parse import quote

import pytest

from services.core import DaywardError, Trust
from services.vault import edits, folders
from services.vault.links import Targets, is_canvas, links_in
from services.vault.names import folded, is_note
from services.vault.review_block import BEGIN, END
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


def visible(view, folder=""):
    prefix = view.prefix_of(folder)
    return [path for path in view.everything if folded(path).startswith(prefix) and not view.is_private(path)]


def texts(view):
    for path in filter(is_note, visible(view)):
        try:
            yield path, view.vault.read_text(path)
        except DaywardError:
            view.unreadable += 1


def read_in_full(view, text, folder):
    wanted, inside = folded(text), set(visible(view, folder))
    return {
        path: sum(wanted in folded(line) for line in note.splitlines()) or int(wanted in folded(note))
        for path, note in texts(view)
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
        assert view.under(folder) == visible(full, folder)
        assert folder or view.unreadable == full.unreadable
        found += len(expected)
    assert found > 50


def test_moves_and_backlinks_are_those_of_a_full_read(vault_with, notes, put, monkeypatch):
    monkeypatch.setattr(folders, "SETTLED_NS", 20_000_000)
    chance, vault = random.Random(2), vault_with(PRIVATE_FOLDERS="Secret")
    names = ["Straße.md", "Żółć b.md", "a*?.md", "寿司.md", "5%.md", "ΟΔΟΣ.MD", "pic (1).png", "Map.canvas"]
    files = [place + name for place in ("", "One/", "Secret/") for name in chance.sample(names, 6)]
    forms = ["[[{}]]", "![[{}#Top|it]]", "[[ {} \\|x]]", "[t](<{}>)", "![]({})", "[t]({}#h)", "{}"]
    reads_all = SimpleNamespace(
        may_link_to=lambda view, *_: [path for path in view.everything if is_note(path) or is_canvas(path)]
    )

    def any_link():
        path, form = chance.choice(files), chance.choice(forms)
        name = chance.choice([path, path.rpartition("/")[2]]).removesuffix(chance.choice([".md", ""]))
        name = unicodedata.normalize(chance.choice(["NFC", "NFD"]), chance.choice([name, name.upper()]))
        link = form.format(quote(name) if "({" in form else name)
        return chance.choice([link, link, f"\0{link}", f"{BEGIN}\n{link}\n{END}"])

    def rewrite(path):
        put(path, json.dumps({"text": any_link()}) if is_canvas(path) else f"Text {any_link()}")

    def plan(search, *move):
        try:
            return edits.move(search, VaultView(vault, notes), *move, Trust.OWNER)
        except DaywardError as error:
            return str(error)

    for path in files:
        rewrite(path)
    search, relinked, linking = TextSearch(vault), 0, 0
    for _ in range(100):
        rewrite(chance.choice(files))
        source, view = chance.choice(files[:12]), VaultView(vault, notes)
        move = source, chance.choice(["", "Two/"]) + chance.choice(["New", "STRASSE", "żółć b", "寿司"])
        steps = plan(search, *move)
        assert steps == plan(reads_all, *move)
        follow = Targets(view.everything).follow
        expected = [
            path
            for path, text in texts(view)
            if any(follow(link.target, path, link.kind) == source for link in links_in(text))
        ]
        assert search.backlinks(view, source) == expected
        relinked += len(steps) - 1 if isinstance(steps, list) else 0
        linking += len(expected)
    assert relinked > 40 and linking > 20


def test_a_move_reads_only_what_may_link_to_either_name(vault_with, notes, put):
    for path, text in {"a.md": "[[old]]", "b.md": "[](new.md)", "c.md": "[[x]]", "d.md": "old 5%"}.items():
        put(path, text)
    put("Secret/e.md", "")
    put("f.canvas", "{}")
    vault = vault_with(PRIVATE_FOLDERS="Secret")
    read = TextSearch(vault).may_link_to(VaultView(vault, notes), "P/Old.md", "Q/New.md")
    assert read == ["Secret/e.md", "a.md", "b.md", "f.canvas"]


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
