import errno
from pathlib import Path
from types import SimpleNamespace

import pytest

from services.errors import DaywardError, Unavailable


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


def test_a_private_folder_that_does_not_exist_is_reported(vault_with):
    with pytest.raises(DaywardError, match="PRIVATE_FOLDERS names 'Privat'"):
        vault_with(PRIVATE_FOLDERS="Privat").check()


def test_a_dataless_file_is_unavailable(vault, put, monkeypatch):
    note, real = put("a.md", ""), Path.stat
    flagged = SimpleNamespace(st_flags=0x40000000, st_mode=note.stat().st_mode)
    monkeypatch.setattr(Path, "stat", lambda path, **how: flagged if path == note else real(path, **how))
    with pytest.raises(Unavailable, match="Keep Downloaded"):
        vault.read("a.md")


def test_a_read_that_would_deadlock_is_unavailable(vault, put, monkeypatch):
    def deadlock(path):
        raise OSError(errno.EDEADLK, "Resource deadlock avoided")

    put("a.md", "x")
    monkeypatch.setattr(Path, "read_bytes", deadlock)
    with pytest.raises(Unavailable, match="Keep Downloaded"):
        vault.read("a.md")
    assert vault.read("b.md") is None
