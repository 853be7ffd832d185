"""The report of `doctor --live`, to attach to a bug.

Nothing is scrubbed. Only numbers, versions and words of our own source go in, and never a finding or a title.
"""

import platform
import re
import sqlite3
from collections import Counter
from importlib.metadata import PackageNotFoundError, version

from bot.doctor.results import Examination
from config import SETTING_NAMES, Settings

PACKAGES = (
    *("dayward", "python-telegram-bot", "openai-agents", "anthropic", "mcp", "caldav", "garminconnect"),
    *("influxdb-client", "matrix-nio", "ddgs", "faster-whisper", "piper-tts", "onnxruntime", "chromadb"),
)


def public_report(examination: Examination, settings: Settings, seconds: float) -> str:
    system = "macOS" if platform.mac_ver()[0] else platform.system()
    release = _number(platform.mac_ver()[0] or platform.release())
    changed = [name for name in SETTING_NAMES if name in examination.changed]
    given = [name for name in SETTING_NAMES if name.lower() in settings.model_fields_set]
    marks = Counter(result.mark for result in examination.results)
    lines = [
        "# dayward doctor --live",
        "",
        f"- Result: {marks['ok']} ok, {marks['WARN']} WARN, {marks['FAIL']} FAIL, in {seconds:.0f} s",
        f"- Tried in: the {examination.place}",
        f"- Settings that are given: {', '.join(given)}",
        f"- Settings changed since the bot started: {', '.join(changed) or 'none'}",
        f"- System: {system} {release} on {platform.machine()}",
        f"- Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}",
        f"- Packages: {', '.join(f'{name} {_version(name)}' for name in PACKAGES)}",
        "",
        "| Check | Result | Seconds | Kind of failure | Raised at |",
        "|---|---|---|---|---|",
    ]
    for it in sorted(examination.results, key=lambda it: (it.mark, it.name)):
        kind = (it.kind or "") + (f" (HTTP {it.http_status})" if it.http_status else "")
        lines.append(f"| {it.name} | {it.mark} | {it.seconds:.1f} | {kind} | {it.raised_at} |")
    return "\n".join(lines) + "\n"


def _version(package: str) -> str:
    try:
        return _number(version(package))
    except PackageNotFoundError:
        return "absent"


def _number(release: str) -> str:
    """What follows the number in a home-built kernel or package may name its builder."""
    return re.split(r"[^\d.]", release)[0]
