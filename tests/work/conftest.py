import json
import subprocess

import pytest

from assistant.turn import Turn
from services.search.scope import Scope
from tests.support.fake_work import FakeConfluence, FakeGitLab, FakeJira
from tests.support.in_process import Owner, shown


class Worker(Owner):
    async def sync(self, kind, minutes=5):
        """As the schedule does it, some minutes later."""
        self.time.advance(minutes=minutes)
        result = await self.app.work_sync.run(kind)
        self.app.index.changed(kind)
        return result

    async def job(self, name):
        status = await self.app.scheduler.run_to_end(name)
        self.delivered()
        return status.last_result

    async def use(self, tool, **arguments):
        turn = Turn(f"test:{self.time()}:{arguments}", self.app.clock.now(), by_owner=True)
        return (await self.app.gate.call(turn, tool, json.dumps(arguments))).text

    async def visible_to(self, audience, query):
        hits = await self.app.index.find(query, 50, Scope(audiences=(audience,)))
        return {hit.key for hit in hits}

    async def settle(self):
        while await self.app.workflow_engine.advance():
            pass
        return self.delivered()

    def emitted(self):
        rows = self.app.db.all("DELETE FROM workflow_events RETURNING type, fields")
        return sorted((row["type"], json.loads(row["fields"])["item"]) for row in rows)

    def briefing(self):
        return "\n".join(self.app.work_items.briefing_lines())

    def write_workflow(self, text, name="mine.yaml"):
        folder = self.app.settings.dayward_home / "workflows"
        folder.mkdir(exist_ok=True)
        (folder / name).write_text(text)

    async def trail(self, run=1):
        [message] = await self.command(f"/workflows {run}")
        return shown(message)


class Repository:
    def __init__(self, top):
        self.top = top
        top.mkdir(exist_ok=True)
        self.git("init", "--quiet")

    def git(self, *arguments):
        identity = ("-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false")
        subprocess.run(["git", *identity, *arguments], cwd=self.top, check=True)

    def commit(self, files):
        for name, text in files.items():
            (self.top / name).parent.mkdir(parents=True, exist_ok=True)
            (self.top / name).write_text(text)
        self.git("add", "--all", "--force")
        self.git("commit", "--quiet", "--message", "Change")


@pytest.fixture
def worker(tmp_path, driven_time, model):
    return Worker(tmp_path, driven_time, model)


@pytest.fixture
def jira(request, worker):
    with FakeJira(worker.time, cloud=getattr(request, "param", "cloud") == "cloud") as server:
        worker.restart(**server.settings)
        yield server


@pytest.fixture
def gitlab(worker):
    with FakeGitLab(worker.time) as server:
        worker.restart(**server.settings)
        yield server


@pytest.fixture
def confluence(worker):
    with FakeConfluence(worker.time) as server:
        worker.restart(**server.settings)
        yield server


@pytest.fixture
def repository(worker, tmp_path):
    worker.restart(CODE_REPOSITORIES=str(tmp_path / "api"))
    return Repository(tmp_path / "api")
