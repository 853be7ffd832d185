import shutil
from contextlib import suppress
from datetime import timedelta
from itertools import count

import pytest

from services.core import Trust, Unavailable, disk
from services.core.locks import file_lock
from services.memory.fact import new_fact
from services.vault.repository import Repository
from tests.support.fake_model import Reply
from tests.support.in_process import Owner, shown
from tests.support.two_clones import Clones, contents, git, interleave_edits, write

TODAY = "2027-01-15.md"


@pytest.fixture
def clones(tmp_path, owner):
    return Clones(tmp_path, owner)


def note(owner, text, **options):
    owner.app.notes.append(text, text, owner.app.clock.now(), **options)


def assert_in_step(clones):
    assert git(clones.vault, "status", "--porcelain", "--branch") == "## main...origin/main"
    git(clones.laptop, "pull", "--ff-only", "origin", "main")
    assert contents(clones.laptop) == contents(clones.vault)


async def test_when_the_laptop_and_the_bot_both_append_both_texts_stay(clones, owner):
    clones.share({TODAY: "08:00\nWoke.\n"})
    clones.on_laptop({TODAY: "08:00\nWoke.\n\nFrom the laptop.\n"})
    note(owner, "Forwarded.", trust=Trust.FOREIGN)
    assert not await owner.tick()
    status = owner.app.scheduler.status("vault_sync")
    assert status.last_result == "Files committed: 1. Files received: 1. Pushed."
    assert owner.note() == "08:00\nWoke.\n\nFrom the laptop.\n\n09:30 %%foreign%%\n> Forwarded.\n"
    assert_in_step(clones)
    owner.app.notes.remove("Forwarded.")
    assert owner.note() == "08:00\nWoke.\n\nFrom the laptop.\n"


@pytest.mark.parametrize("padding", ["|", "  |  "])
async def test_the_laptops_edits_to_facts_win_over_the_bots(clones, owner, padding):
    memory, day = owner.app.memory, owner.app.clock.today()

    def save(*statements, day, replaces=None):
        def change(edit):
            for statement in statements:
                fact = new_fact(statement, "health", "normal", day, "chat")
                edit.save(fact, day, replaces and edit.named(replaces)[0])

        memory.edit(change, for_model=True)

    save("Smokes", "Keeps bees", "Lives in Porto", "Climbs", "Swims", day=day)
    clones.sync()
    git(clones.laptop, "pull", "origin", "main")
    lines = (clones.laptop / memory.path).read_text().splitlines(keepends=True)
    edited = "".join(line for line in lines if "Smokes" not in line).replace("bees", "hens")
    clones.on_laptop({memory.path: edited.replace("|", padding)})
    save("Smokes", "Keeps bees", day=day + timedelta(1))
    save("Lives in Graz", day=day + timedelta(1), replaces="Lives in Porto")
    memory.edit(lambda edit: edit.forget("Climbs"), for_model=True)
    clones.sync()
    assert sorted(fact.dated for fact in memory.facts(for_model=True)) == [
        "Keeps hens",
        "Lives in Graz",
        "Lives in Porto (no longer true since 2027-01-16)",
        "Swims",
    ]
    assert not owner.delivered()
    assert_in_step(clones)


@pytest.mark.parametrize(
    ("change", "theirs"),
    [(("Porto", "Braga"), "Lives in Braga"), (("normal", "core"), "Lives in Porto")],
)
def test_a_fact_that_both_sides_changed_survives_in_both_versions(clones, owner, change, theirs):
    memory, day = owner.app.memory, owner.app.clock.today()
    porto, graz = (
        new_fact(f"Lives in {town}", "health", "normal", day, "chat") for town in ("Porto", "Graz")
    )
    memory.edit(lambda edit: edit.save(porto, day, None), for_model=True)
    clones.sync()
    git(clones.laptop, "pull", "origin", "main")
    clones.on_laptop({memory.path: (clones.laptop / memory.path).read_text().replace(*change)})
    memory.edit(lambda edit: edit.save(graz, day, edit.named("Lives in Porto")[0]), for_model=True)
    clones.sync()
    kept = [theirs, "Lives in Graz", f"Lives in Porto (no longer true since {day})"]
    assert sorted(fact.dated for fact in memory.facts(for_model=True)) == sorted(kept)
    [notice] = owner.delivered()
    assert "a fact changed on both sides" in notice.text
    assert_in_step(clones)


def test_a_note_that_both_sides_made_from_the_template_has_it_once(clones, owner):
    clones.use_template()
    theirs = "---\ncreated: 08:10\nmood: 4\n---\n# 2027-01-15\n\n## Plans\nRun.\n\n## Thoughts\n"
    clones.on_laptop({TODAY: theirs})
    note(owner, "Tea.")
    clones.sync()
    assert owner.note() == f"{theirs}\n09:30\nTea.\n"
    assert not owner.delivered()
    assert_in_step(clones)


def test_uncommitted_edits_are_merged_and_stay_uncommitted(clones, owner):
    workspace = ".obsidian/workspace.json"
    clones.share({"a.md": "one\n", "b.md": "b\n", workspace: "1"})
    clones.on_laptop({"a.md": "one\nlaptop\n", "new.md": "laptop\n", workspace: "2"})
    write(clones.vault, {"a.md": "one\nhere\n", "b.md": "staged\n", "new.md": "here\n", workspace: "3"})
    git(clones.vault, "add", "b.md")
    note(owner, "Tea.")
    clones.sync()
    assert contents(clones.vault) == {
        "a.md": b"one\nlaptop\nhere\n",
        "b.md": b"staged\n",
        "new.md": b"laptop\nhere\n",
        workspace: b"3",
        TODAY: b"09:30\nTea.\n",
    }
    assert git(clones.vault, "status", "--porcelain") == f" M {workspace}\n M a.md\nM  b.md\n M new.md"
    assert git(clones.remote, "show", "main:a.md") == "one\nlaptop"
    assert not owner.delivered()


@pytest.mark.parametrize("committed", [True, False])
def test_what_cannot_be_merged_is_kept_twice_and_told_once(clones, owner, committed):
    mood = "---\nmood: {}\n---\n".format
    clones.share({"p.png": b"\0a", "m.md": mood(1), "gone.md": "g\n", "kept.md": "k\n", "w.md": "w\n"})
    clones.on_laptop({"p.png": b"\0b", "m.md": mood(2), "gone.md": None, "kept.md": "K\n", "w.md": "x\n"})
    ours = {"p.png": b"\0c", "m.md": mood(3), "gone.md": "G\n", "kept.md": None, "w.md": "y\n"}
    clones.commit_here(ours) if committed else write(clones.vault, ours)
    clones.sync()
    clones.share({"later.md": "l\n"})
    files = contents(clones.vault)
    copies = {name: files.pop(name) for name in sorted(files) if "(conflict " in name}
    assert list(copies.values()) == [mood(3).encode(), b"\0c"]
    assert files == {
        "p.png": b"\0b",
        "m.md": mood(2).encode(),
        "gone.md": b"G\n",
        "kept.md": b"K\n",
        "w.md": b"x\ny\n",
        "later.md": b"l\n",
    }
    [notice] = owner.delivered()
    assert all(name in shown(notice) for name in [*ours, *copies])


def test_renames_links_modes_and_folders_arrive(clones):
    text = "".join(f"line {number}\n" for number in range(9))
    clones.share({"old/a.md": text, "x": "file"})
    (clones.laptop / "link").symlink_to("x")
    write(clones.laptop, {"run.sh": "true\n"})
    (clones.laptop / "run.sh").chmod(0o755)
    clones.on_laptop({"old/a.md": None, "Żółć *.md": text, "y/z.md": "z\n"})
    clones.commit_here({"old/a.md": f"{text}more\n", "y": "a file here"})
    clones.sync()
    assert (clones.vault / "Żółć *.md").read_text() == f"{text}more\n"
    assert not (clones.vault / "old").exists()
    assert (clones.vault / "link").is_symlink()
    assert b"a file here" in contents(clones.vault).values()
    assert_in_step(clones)


@pytest.mark.parametrize("encoding", ["cp1250", "utf-16"])
def test_a_note_that_was_saved_as_utf8_on_the_laptop_arrives(clones, encoding):
    clones.share({"a.md": "Příliš\n".encode(encoding)})
    clones.share({"a.md": "Příliš\n"})
    assert (clones.vault / "a.md").read_text() == "Příliš\n"
    assert_in_step(clones)


def test_files_are_merged_as_they_read_after_gits_filters(clones, owner):
    for clone in (clones.vault, clones.laptop):
        write(clone, {".git/info/attributes": "*.md filter=secret\n"})
        for direction in ("clean", "smudge"):
            git(clone, "config", f"filter.secret.{direction}", "tr a-z n-za-m")
    clones.on_laptop({TODAY: "cake\n"})
    note(owner, "tea")
    clones.sync()
    assert owner.note() == "cake\n09:30\ntea\n"
    assert "tea" not in git(clones.remote, "show", f"main:{TODAY}")
    assert_in_step(clones)


def test_a_branch_is_published_only_to_an_empty_remote_or_its_namesake(clones, owner):
    git(clones.vault, "config", "--remove-section", "branch.main")
    note(owner, "Tea.")
    assert clones.sync().endswith("Pushed.")
    git(clones.vault, "switch", "-c", "draft")
    note(owner, "Cake.")
    assert "git push -u" in clones.sync()
    assert git(clones.remote, "branch") == "* main"


async def test_a_note_is_saved_and_later_pushed_when_the_remote_is_down(clones, owner, model):
    write(clones.vault, {"untracked.md": "x"})
    away = clones.remote.rename(clones.remote.with_name("away"))
    model.script(Reply(status=400))
    await owner.say("Tea.")
    await owner.tick()
    status = owner.app.scheduler.status("vault_sync")
    assert status.last_failed and "origin cannot be reached" in status.last_result
    assert owner.note() == "09:30\nTea.\n"
    away.rename(clones.remote)
    clones.sync()
    assert git(clones.remote, "ls-tree", "--name-only", "main") == TODAY


def test_no_lock_is_held_on_the_network_and_a_push_that_loses_a_race_is_repeated(clones, owner, monkeypatch):
    clones.on_laptop({TODAY: "one\n"})
    note(owner, "Tea.")
    run, races = Repository._run, [{TODAY: "one\n\ntwo\n"}]

    def watched(repository, arguments, *rest, **options):
        if arguments[0] in ("ls-remote", "fetch", "push"):
            for name in ("vault.lock", "git.lock"):
                with file_lock(owner.app.settings.dayward_home / name, if_busy=name):
                    pass
        if arguments[0] == "push" and races:
            clones.on_laptop(races.pop())
        return run(repository, arguments, *rest, **options)

    monkeypatch.setattr(Repository, "_run", watched)
    clones.sync()
    assert owner.note() == "one\n\ntwo\n09:30\nTea.\n"
    assert_in_step(clones)


def test_the_owners_own_merge_is_left_alone(clones):
    clones.share({"a.md": "a\n"})
    clones.on_laptop({"a.md": "b\n"})
    clones.commit_here({"a.md": "c\n"})
    git(clones.vault, "pull", "--no-rebase", check=False)
    before = contents(clones.vault)
    with pytest.raises(Unavailable, match="merge"):
        clones.sync()
    assert contents(clones.vault) == before


class Killed(BaseException):
    pass


def test_a_sync_that_stops_after_any_write_is_finished_by_the_next(tmp_path, driven_time, monkeypatch):
    work, saved = tmp_path / "work", tmp_path / "saved"
    work.mkdir()
    clones = Clones(work, Owner(work, driven_time))
    clones.share({TODAY: "one\n", "dirty.md": "d\n", "p.png": b"\0a", "gone.md": "g\n"})
    clones.on_laptop({TODAY: "one\n\ntwo\n", "dirty.md": "d\nlaptop\n", "p.png": b"\0b", "gone.md": None})
    clones.commit_here({TODAY: "one\n\nthree\n", "p.png": b"\0c"})
    write(clones.vault, {"dirty.md": "d\nhere\n"})
    shutil.copytree(work, saved)
    left = 0

    def mortal(function):
        def call(*arguments, **options):
            nonlocal left
            function(*arguments, **options)
            if (left := left - 1) == 0:
                raise Killed

        return call

    for holder, name in ((disk, "swap"), (Repository, "change"), (Repository, "transfer")):
        monkeypatch.setattr(holder, name, mortal(getattr(holder, name)))
    for writes in count(1):
        shutil.rmtree(work)
        shutil.copytree(saved, work)
        clones.owner.restart()
        left = writes
        with suppress(Killed):
            clones.sync()
        if left:
            break
        assert not (clones.vault / ".git/MERGE_HEAD").exists()
        note(clones.owner, "Tea.")
        clones.sync()
        files = contents(clones.vault)
        assert files.pop(TODAY) == b"one\n\ntwo\n\nthree\n\n09:30\nTea.\n"
        assert sorted(files.values()) == [b"\0b", b"\0c", b"d\nlaptop\nhere\n"]
        assert git(clones.vault, "status", "--porcelain", "--branch") == "## main...origin/main\n M dirty.md"
        assert len(clones.owner.delivered()) == 1
    assert writes > 8


def test_interleaved_edits_from_two_clones_lose_no_line(tmp_path):
    faults = interleave_edits(tmp_path, edits=50, seed=2)
    assert faults == dict.fromkeys(faults, 0)
