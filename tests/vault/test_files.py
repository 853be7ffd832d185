import errno
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

from services.core import DaywardError, Unavailable
from services.vault import icloud


def test_only_the_default_vault_is_created(vault_with, tmp_path):
    default = vault_with(VAULT_PATH=None)
    assert default.check() == f"{tmp_path}/home/vault can be written"
    assert list(default.root.iterdir()) == []
    with pytest.raises(Unavailable, match="VAULT_PATH"):
        vault_with(VAULT_PATH=tmp_path / "typo").check()
    assert not (tmp_path / "typo").exists()


@pytest.mark.parametrize("path", ["../x.md", "a/../../x.md", "{outside}/x.md", "link/x.md", ".git/config"])
def test_paths_are_confined(vault, root, tmp_path, path):
    (root / "link").symlink_to(tmp_path)
    with pytest.raises(DaywardError, match="inside the vault"):
        vault.swap(path.format(outside=tmp_path), None, b"x")


def test_a_file_that_changed_meanwhile_is_not_replaced(vault, put, root):
    note = put("a.md", "theirs")
    with pytest.raises(Unavailable, match="another program"):
        vault.swap("a.md", b"older", b"ours")
    assert [path.read_text() for path in root.iterdir()] == [note.read_text()] == ["theirs"]


@pytest.mark.parametrize(
    "setting", ["Life/Café", "life/CAFE\u0301/", "./Life/Café", "{root}/Life/Café", "alias"]
)
def test_private_folders_hold_under_any_spelling_and_through_links(vault_with, put, root, setting):
    secret = put("Life/Cafe\u0301/deep/a.md", "x")
    (root / "alias").symlink_to(secret.parents[1])
    (root / "b.md").symlink_to(secret)
    vault = vault_with(PRIVATE_FOLDERS=setting.format(root=root))
    for path in ("Life/Café/deep/a.md", "LIFE/café/new.md", "alias/deep/a.md", "b.md", "x/../Life/Café/a.md"):
        assert vault.is_private(path), path
    for path in ("Life/a.md", "Life/Café au lait/a.md", "Life/Café.md"):
        assert not vault.is_private(path), path
    assert "private" in vault.check()


@pytest.mark.parametrize("setting", ["Privat", "Therapy, Doctor", "Health, money", "Health, money, love, x"])
def test_a_private_name_that_fits_no_folder_closes_the_whole_vault(vault_with, put, setting):
    put("Therapy/a.md", "x")
    put("Health, money, love/a.md", "x")
    vault = vault_with(PRIVATE_FOLDERS=setting)
    assert vault.is_private("Anything/else.md")
    with pytest.raises(DaywardError, match=r"PRIVATE_FOLDERS names .* whole vault as private"):
        vault.check()


@pytest.mark.parametrize("folder", ["Health, money, love", "Health,money , love"])
@pytest.mark.parametrize("setting", ["Health, money, love", "Therapy,health,money,love/"])
def test_a_private_folders_name_may_hold_commas(vault_with, put, folder, setting):
    for path in (f"{folder}/a.md", "Therapy/a.md", "Work/a.md"):
        put(path, "x")
    vault = vault_with(PRIVATE_FOLDERS=setting)
    assert (vault.is_private(f"{folder}/a.md"), vault.is_private("Work/a.md")) == (True, False)
    assert "private" in vault.check()


def test_a_dataless_file_is_fetched_and_is_unavailable_only_until_it_comes(vault, put, monkeypatch):
    note, real_stat, real_open = put("a.md", "back"), Path.stat, Path.open
    flagged = SimpleNamespace(st_flags=0x40000000, st_mode=note.stat().st_mode)
    online, downloaded, opened = threading.Event(), threading.Event(), []

    def stat(path, **how):
        return flagged if path == note and not downloaded.is_set() else real_stat(path, **how)

    def open_blocking(path, *how, **named):
        if path == note:
            opened.append(path)
            online.wait()
            downloaded.set()
        return real_open(path, *how, **named)

    monkeypatch.setattr(Path, "stat", stat)
    monkeypatch.setattr(Path, "open", open_blocking)
    monkeypatch.setattr(icloud, "FETCH_SECONDS", 0.01)
    for _ in range(2):
        with pytest.raises(Unavailable, match="Keep Downloaded"):
            vault.read("a.md")
    online.set()
    assert downloaded.wait(30)
    assert opened == [note]
    assert vault.read("a.md") == b"back"


def test_an_older_macs_stub_is_fetched_with_brctl(vault, put, tmp_path, monkeypatch):
    put(".a.md.icloud", "")
    (brctl := tmp_path / "brctl").write_text('#!/bin/sh\n[ "$1" = download ] && echo back > "$2"\n')
    brctl.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert vault.read("a.md") == b"back\n"


def test_a_read_that_would_deadlock_is_unavailable(vault, put, monkeypatch):
    def deadlock(path):
        raise OSError(errno.EDEADLK, "Resource deadlock avoided")

    put("a.md", "x")
    monkeypatch.setattr(Path, "read_bytes", deadlock)
    with pytest.raises(Unavailable, match="Keep Downloaded"):
        vault.read("a.md")
    assert vault.read("b.md") is None
