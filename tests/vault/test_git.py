import os
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from services.core import Unavailable
from services.vault import repository
from services.vault.daily_notes import DailyNotes
from services.vault.git import VaultGit
from tests.support.two_clones import git


@pytest.fixture
def history(vault, db, root):
    git(root, "init", "-b", "main")
    return VaultGit(vault, db)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(repository, "LOCK_WAIT", 0.3)


def test_only_our_paths_are_committed_despite_a_lock_held_for_two_seconds(history, notes, now, root, put):
    put(".obsidian/workspace.json", "1")
    git(root, "add", ".")
    git(root, "commit", "-m", "start")
    put(".obsidian/workspace.json", "2")
    put("staged.md", "x")
    put("untracked.md", "x")
    git(root, "add", "staged.md")
    git(root, "remote", "add", "origin", str(root / "gone"))
    before = git(root, "status", "--porcelain")
    threading.Timer(2, put(".git/index.lock", "").unlink).start()

    assert notes.append("k", "tea", now).waiting is None
    assert history.has_uncommitted()
    assert history.commit() == 1
    assert git(root, "show", "--name-only", "--format=%an") == "Dayward\n\n2027-01-15.md"
    assert git(root, "status", "--porcelain") == before
    assert not history.has_uncommitted()


def test_undo_is_committed_too_and_leaves_no_trace_if_it_comes_first(history, notes, now, root):
    notes.append("a", "tea", now)
    git(root, "add", ".")
    notes.remove("a")
    assert history.commit() == 0
    notes.append("b", "tea", now)
    history.commit()
    notes.remove("b")
    assert history.commit() == 1
    assert git(root, "status", "--porcelain") == git(root, "ls-files") == ""


@pytest.mark.parametrize("folder", ["-rf", ":(glob)*", "[a] *", 'Żółć "x" $HOME'])
def test_odd_names_in_a_vault_below_the_repositorys_top(vault, db, notes, now, put, tmp_path, folder):
    git(tmp_path, "init")
    put(".obsidian/daily-notes.json", {"folder": folder})
    put("a b/2027-01-15.md", "not ours")
    notes.append("k", "tea", now)
    assert VaultGit(vault, db).commit() == 1
    assert git(tmp_path, "ls-files", "-z") == f"My Vault/{folder}/2027-01-15.md\0"


def test_hooks_and_signing_are_skipped_and_the_owners_name_is_used(history, notes, now, root, put):
    for hook in ("pre-commit", "prepare-commit-msg", "post-commit", "reference-transaction"):
        put(f".git/hooks/{hook}", "#!/bin/sh\ntouch ran; exit 1\n").chmod(0o755)
    for name, value in {"commit.gpgSign": "true", "gpg.program": "false", "user.name": "Me"}.items():
        git(root, "config", name, value)
    notes.append("k", "tea", now)
    assert history.commit() == 1
    assert git(root, "log", "--format=%an") == "Me"
    assert not (root / "ran").exists()


def test_ignored_notes_are_not_committed(history, notes, now, root, put):
    put(".gitignore", "2027-*\n")
    notes.append("k", "tea", now)
    assert history.commit() == 0
    assert not history.has_uncommitted()
    assert git(root, "ls-files") == ""


def test_the_default_vault_ignores_a_repository_above_it(vault_with, db, clock, now, tmp_path):
    git(tmp_path, "init")
    vault = vault_with(VAULT_PATH=None)
    DailyNotes(vault, db, clock).append("k", "tea", now)
    history = VaultGit(vault, db)
    assert history.commit() == 0
    assert not history.has_uncommitted()
    assert "not in a git repository" in history.check()
    assert git(tmp_path, "ls-files") == ""


@pytest.mark.parametrize("operation", ["merge", "rebase"])
def test_commits_wait_for_the_owners_operation(history, notes, now, root, put, operation):
    git(root, "commit", "--allow-empty", "-m", "start")
    git(root, "branch", "other")
    for branch in ("other", "main"):
        git(root, "switch", branch)
        put("a.md", branch)
        git(root, "add", ".")
        git(root, "commit", "-m", branch)
    git(root, operation, "other", check=False)
    notes.append("k", "tea", now)
    with pytest.raises(Unavailable, match=operation):
        history.commit()
    git(root, operation, "--abort")
    assert history.commit() == 1


def test_someone_elses_lock_is_never_removed(history, notes, now, put, impatient):
    lock = put(".git/index.lock", "")
    notes.append("k", "tea", now)
    for attempt in (history.commit, history.commit, history.check):
        with pytest.raises(Unavailable, match=r"delete .*index\.lock"):
            attempt()
    lock.unlink()
    assert history.commit() == 1


@pytest.fixture
def stuck_filter(history, root, put, tmp_path):
    """Makes `git add` hang while it holds the index lock. The file names git's process."""
    put(".git/info/attributes", "*.md filter=stuck\n")
    stuck = tmp_path / "stuck"
    script = put(".git/stuck", f"#!/bin/sh\necho $$ > '{stuck}.new'; mv '{stuck}.new' '{stuck}'; sleep 60\n")
    script.chmod(0o755)
    git(root, "config", "filter.stuck.clean", ".git/stuck")
    return stuck


def test_a_lock_left_by_our_own_killed_process_is_cleared(
    history, vault, notes, now, root, stuck_filter, impatient
):
    notes.append("k", "tea", now)
    script = (
        "import config; from services.core.database import Database\n"
        "from services.vault.git import Vault, VaultGit\n"
        "s = config.load_settings(); VaultGit(Vault(s), Database(s.dayward_home / 'dayward.db')).commit()"
    )
    settings = {"DAYWARD_HOME": str(vault.settings.dayward_home), "VAULT_PATH": str(root)}
    with subprocess.Popen(
        [sys.executable, "-c", script], cwd=Path(__file__).parents[2], env=os.environ | settings
    ) as child:
        while not stuck_filter.exists():
            assert child.poll() is None
            time.sleep(0.02)
        child.kill()
    with pytest.raises(Unavailable, match="still running"):
        history.commit()
    os.killpg(os.getpgid(int(stuck_filter.read_text())), signal.SIGKILL)
    assert (root / ".git/index.lock").exists()
    git(root, "config", "--unset", "filter.stuck.clean")
    assert history.commit() == 1
    assert git(root, "status", "--porcelain") == ""


def test_a_command_that_hangs_is_ended_and_leaves_no_lock(
    history, notes, now, root, stuck_filter, impatient, monkeypatch
):
    monkeypatch.setattr(repository, "TIME_LIMIT", 1)
    notes.append("k", "tea", now)
    with pytest.raises(Unavailable, match="did not finish"):
        history.commit()
    assert history.has_uncommitted()
    assert not (root / ".git/index.lock").exists()


def test_check_asks_the_remote(history, root, tmp_path):
    assert history.check() == f"Commits go to main in {root}; it has no remote"
    git(root, "remote", "add", "origin", str(tmp_path / "remote.git"))
    with pytest.raises(Unavailable, match="origin cannot be reached"):
        history.check()
    git(tmp_path, "init", "--bare", "remote.git")
    assert history.check().endswith("the remote origin answers")


@pytest.mark.parametrize("listening", [True, False])
def test_check_gives_up_on_a_remote_without_showing_credentials(history, root, monkeypatch, listening):
    monkeypatch.setattr(repository, "TIME_LIMIT", 1)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if listening:
            silent.listen()
        address = f"http://me:s3cret@127.0.0.1:{silent.getsockname()[1]}/s3cret.git"
        git(root, "remote", "add", "origin", address)
        with pytest.raises(Unavailable, match="cannot be reached") as failure:
            history.check()
    assert "s3cret" not in str(failure.value)
