"""What the script and the tests themselves do where the Mac's programs are."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.search_path import SYSTEM_PATH, without_mac_programs

ROOT = Path(__file__).parents[1]


def put_programs(folder, **bodies):
    for name, body in bodies.items():
        (folder / name).write_text(f"#!/bin/sh\n{body}\n")
        (folder / name).chmod(0o755)


def test_the_tests_cannot_reach_the_macs_own_programs(tmp_path):
    put_programs(tmp_path, osascript="", git="")
    path = without_mac_programs(str(tmp_path))
    assert shutil.which("git", path=path) and not shutil.which("osascript", path=path)
    assert not shutil.which("osascript")


@pytest.mark.parametrize(
    ("release", "machine", "installs"),
    [("13.7.1", "arm64", False), ("15.1", "x86_64", False), ("14.0", "arm64", True), ("26.1", "arm64", True)],
)
def test_run_bot_installs_only_on_macos_14_and_apple_silicon(tmp_path, release, machine, installs):
    for name in ("run-bot.sh", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    put_programs(
        tmp_path,
        uname=f'[ "$1" = -s ] && echo Darwin || echo {machine}',
        sw_vers=f"echo {release}",
        uv='[ "$1" = --version ]',  # It is found, and fails before it installs anything.
    )
    environment = {"PATH": f"{tmp_path}:{SYSTEM_PATH}", "HOME": str(tmp_path)}
    said = subprocess.run([tmp_path / "run-bot.sh"], env=environment, capture_output=True, text=True).stderr
    assert ("Installing Dayward" in said, "needs macOS 14" in said) == (installs, not installs)
