"""Deletes features in a temporary copy of the checkout, and runs the checks on what is left.

python -m benchmarks.removal garden twin --tests tests/skills tests/test_reference.py
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
OWN_FILES = [
    *("bot/features/{}", "assistant/tools/{}", "scheduled_tasks/{}", "services/{}", "tests/{}"),
    *("benchmarks/{}", "assistant/prompts/{}_*", "docs/*{}.md"),
]
FURTHER_FILES = {"twin": ["services/workflows/shipped/chat-to-jira.yaml", "docs/from-openkhang.md"]}
SETTINGS = {"twin": "The work twin"}
"""The heading of its group in config.py."""
FEATURES = ["garden", "stickers", "twin"]


def copy_checkout(copy):
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, copy / name)


def delete_lines(path, pattern, expected):
    text, count = re.subn(pattern, "", path.read_text(), flags=re.MULTILINE)
    if count != expected:
        sys.exit(f"{path.name} has {count} places that match {pattern}, and not {expected}.")
    path.write_text(text)


def delete(feature, copy):
    patterns = [pattern.format(feature) + ending for pattern in OWN_FILES for ending in ("", ".py")]
    for pattern in [*patterns, *FURTHER_FILES.get(feature, ())]:
        for path in list(copy.glob(pattern)):
            print("deleting", path.relative_to(copy))
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    delete_lines(copy / "bot/app.py", rf"^ +{feature}[.,].*\n", expected=2)
    if feature in SETTINGS:
        delete_lines(copy / "config.py", rf"^    # {SETTINGS[feature]}\n(.+\n)+\n", expected=1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", nargs="*", choices=FEATURES, help="by default all")
    parser.add_argument("--tests", nargs="+", default=[], help="paths for pytest; by default all")
    arguments = parser.parse_args()
    tools = Path(sys.executable).parent
    checks = [
        ["python", "-m", "tests.test_reference"],
        ["ruff", "check"],
        ["ruff", "format", "--check"],
        ["mypy"],
        ["lint-imports"],
        ["python", "-m", "pytest", "-q", *arguments.tests],
    ]
    with tempfile.TemporaryDirectory(prefix="dayward-removal-") as folder:
        copy_checkout(copy := Path(folder))
        for feature in arguments.features or FEATURES:
            delete(feature, copy)
        if (ROOT / ".mypy_cache").exists():
            shutil.copytree(ROOT / ".mypy_cache", copy / ".mypy_cache")
        # An editable install would otherwise give child processes the checkout's code.
        environment = os.environ | {"PYTHONPATH": folder}
        failed = []
        for tool, *rest in checks:
            print("$", tool, *rest, flush=True)
            if subprocess.run([tools / tool, *rest], cwd=copy, env=environment).returncode:
                failed.append(" ".join([tool, *rest[:2]]))
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
