"""On throw-away repositories, whose run-bot.sh is a few lines."""

import subprocess

import pytest

from scheduled_tasks.operations import update_job
from services.core.locks import file_lock
from services.core.scheduler import Scheduler
from services.operations import update
from services.operations.update import Updater
from tests.support.bot_process import DAYWARD
from tests.support.in_process import shown


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@localhost"]
    return subprocess.check_output(["git", *identity, *arguments], cwd=folder, text=True).strip()


class Project:
    def __init__(self, folder, owner):
        self.origin, self.checkout, self.runs = folder / "origin", folder / "checkout", folder / "runs"
        self.owner, app = owner, owner.app
        git(folder, "init", "--quiet", "origin")
        self.first = self.publish("true")
        git(folder, "clone", "--quiet", "origin", "checkout")
        app.updater = Updater(self.checkout, app.settings, app.db, app.env_file)
        services = app.settings, app.db, app.clock, app.outbox, app.outages, app.events
        app.scheduler = Scheduler(lambda: [update_job(app.updater, app.restarter)], *services)

    def publish(self, script):
        path = self.origin / "run-bot.sh"
        path.write_text(f"#!/bin/sh\necho ran >>'{self.runs}'\n{script}\n")
        path.chmod(0o755)
        git(self.origin, "add", ".")
        git(self.origin, "commit", "--quiet", "--message", "Change")
        return git(self.origin, "rev-parse", "HEAD")

    async def night(self):
        """What the owner finds in the morning."""
        await self.owner.tick()
        self.owner.time.advance(days=1)
        return [shown(message) for message in await self.owner.tick()]

    @property
    def head(self):
        return git(self.checkout, "rev-parse", "HEAD")

    @property
    def restarts(self):
        return bool(self.owner.app.db.get_state("restart"))


@pytest.fixture
def project(tmp_path, owner, env):
    return Project(tmp_path, owner)


def test_the_job_is_off_unless_asked_for(owner):
    assert not owner.app.job("auto_update").when(owner.app.settings)


async def test_nothing_new_runs_nothing(project):
    assert await project.night() == []
    assert not project.runs.exists() and not project.restarts


async def test_a_commit_that_passes_the_real_check_is_kept_and_announced(project, owner, model):
    newest = project.publish(f'exec {DAYWARD} "$@"')
    assert await project.night() == []
    assert project.head == newest and project.restarts and not model.requests
    owner.restart().restarter.announce_return()
    assert [shown(message) for message in owner.delivered()] == [f"✅ I am back, updated to {newest[:7]}."]


async def test_a_failed_check_migrates_nothing_goes_back_and_is_told_and_tried_once(project, owner):
    owner.app.db.set_state("marker", 1)
    migrate = "db.execute('SELECT 1 FROM state').fetchone()[0]; db.execute('PRAGMA user_version = 999')"
    python = DAYWARD.removesuffix("dayward") + "python"
    project.publish(
        f"{python} -c \"import sqlite3; db = sqlite3.connect('$DAYWARD_HOME/dayward.db'); {migrate}\" "
        "&& echo 'dayward: OLD_NAME is retired.'; exit 1"
    )
    [notice] = await project.night()
    assert f"went back to {project.first[:7]}" in notice and "OLD_NAME is retired" in notice
    assert project.head == project.first and not project.restarts
    assert owner.app.db.value("PRAGMA user_version") != 999
    assert project.runs.read_text() == "ran\nran\n"  # the second installs the earlier packages again

    assert await project.night() == []
    assert project.runs.read_text() == "ran\nran\n"
    mended = project.publish("exit 0")
    await project.night()
    assert project.head == mended and project.restarts


async def test_a_check_that_hangs_is_ended(project, monkeypatch):
    monkeypatch.setattr(update, "CHECK_SECONDS", 1)
    project.publish("sleep 600")
    assert "No result" in (await project.night())[0]
    assert project.head == project.first


@pytest.mark.parametrize("obstacle", ["uncommitted", "commits of its own", "not on a branch", "do not load"])
async def test_the_owners_work_is_left_alone(project, owner, env, obstacle):
    project.publish("exit 0")
    if obstacle == "uncommitted":
        (project.checkout / "run-bot.sh").write_text("mine")
    elif obstacle == "commits of its own":
        git(project.checkout, "commit", "--quiet", "--allow-empty", "--message", "Mine")
    elif obstacle == "not on a branch":
        git(project.checkout, "checkout", "--quiet", "--detach")
    else:
        env.write_text("TIMEZONE=Nowhere\n")
    before = project.head
    status = await owner.app.scheduler.run_to_end("auto_update")
    assert status.last_failed and obstacle in status.last_result
    assert project.head == before and not project.runs.exists()


async def test_restart_waits_for_an_update_and_needs_a_running_bot(owner, env):
    lock = owner.app.settings.lock_path
    assert "not running" in shown((await owner.command("/restart"))[0])
    with file_lock(lock("bot")), file_lock(lock("update")):
        assert "under way" in shown((await owner.command("/restart"))[0])
    assert owner.app.db.get_state("restart") is None
