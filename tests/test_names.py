import ast
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parent.parent
PACKAGES = ["assistant", "bot", "scheduled_tasks", "services"]


def test_no_two_classes_share_a_name():
    files = defaultdict(list)
    for path in [ROOT / "config.py", *(path for name in PACKAGES for path in (ROOT / name).rglob("*.py"))]:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ClassDef):
                files[node.name].append(str(path.relative_to(ROOT)))
    assert "Clock" in files
    assert {name: paths for name, paths in files.items() if len(paths) > 1} == {}
