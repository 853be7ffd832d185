import shutil
import subprocess
import sys
from itertools import count

from tests.tasks.test_tasks import MOVED, released_home
from tests.vault.killed_child import open_tasks


def test_a_kill_during_the_move_loses_and_doubles_no_task(tmp_path):
    released_home(tmp_path / "released")
    open_tasks(tmp_path / "released")._db.close()
    command = [sys.executable, "-m", "tests.vault.killed_child"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1
    ) as child:
        for step in count(1, 3):
            folder = shutil.copytree(tmp_path / "released", tmp_path / str(step))
            print("move", step, folder, file=child.stdin)
            survived = child.stdout.readline().strip() == "0"
            assert open_tasks(folder).catch_up() == []
            assert (folder / "vault/Tasks.md").read_text() == MOVED
            if survived:
                break
    assert step > 40
