"""A PATH without the Mac's own programs, so that no test can reach the real Calendar, Mail or launchd."""

import atexit
import os
import shutil
import tempfile
from functools import cache
from pathlib import Path

OF_THE_MAC = ("osascript", "launchctl", "brctl")


@cache
def without_mac_programs(path):
    return os.pathsep.join(map(_without_them, path.split(os.pathsep)))


def _without_them(folder):
    """The folder itself or, if it holds one of them, a folder of links to all its other programs."""
    if not any(shutil.which(name, path=folder) for name in OF_THE_MAC):
        return folder
    links = tempfile.mkdtemp(prefix="dayward-path-")
    atexit.register(shutil.rmtree, links)
    for program in Path(folder).iterdir():
        if program.name not in OF_THE_MAC:
            Path(links, program.name).symlink_to(program)
    return links


SYSTEM_PATH = without_mac_programs("/usr/bin:/bin")
