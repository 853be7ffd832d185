"""What a failed GitLab job's log says about the cause."""

import re

from services.core.credentials import mask

SCRIPT_TAIL_CHARACTERS = 20_000
MAX_LINE_CHARACTERS = 500
_TERMINAL_CODES = re.compile(r"\x1b\[[\d;]*[A-Za-z]|section_(?:start|end):\d+:\S+")
# A plus sign after the runner's timestamp continues the line before.
_TIMESTAMP = re.compile(r"\n?^\d{4}-\S+Z \w\w[OE]\+|^\d{4}-\S+Z \w\w[OE] ", re.M)
_AFTER_SCRIPT = re.compile(
    r"^(?:Running after.script|Saving cache|Uploading artifacts|Cleaning up (?:project|file)"
    r"|ERROR: Job failed)",
    re.M,
)
_VERDICT = re.compile(r"^ERROR: Job failed.*", re.M)
# Echoed commands, stack frames, warnings, and the closing lines of build tools, which name no cause.
_NO_CAUSE = re.compile(
    r"""^(?: \$\ | \s+at\ | \W*(?:npm\ )?warn | ERROR:\ Job\ failed | make\S*:\ \*\*\* | \[ERROR\]\s*$ )
      | \b0\ (?:errors|failed) | complete\ log\ of\ this\ run | \[Help\ \d\] | re-run\ Maven
      | more\ information\ about | could\ not\ compile | aborting\ due\ to""",
    re.I | re.X,
)
_SIGNS = (
    re.compile(
        r"""\w(?:Error|Exception)(?::|\ in\ ) | ^\s*Error: | \berror(?:\ [A-Z]+\d+|\[\w+\])?:\ \S
          | ^(?:panic|fatal): | ^\s*(?:E\ {3} | ---\ FAIL | FAILED\ )
          | :\d+:\d+:\ | \d:\d+\ +error\ | :\[\d+,\d+\]
          | :\ (?:command\ )?not\ found | No\ such\ file | Permission\ denied | No\ space\ left""",
        re.X,
    ),
    re.compile(r"error|\bERR!|fail|fatal|exception|panic|killed", re.I),
    _VERDICT,
)
"""The most telling first."""


def script_lines(trace: str) -> list[str]:
    """The end of the script's output and the runner's verdict, with secrets masked."""
    log = _TERMINAL_CODES.sub("", _TIMESTAMP.sub("", trace)).replace("\r", "\n")
    # What the runner does after the script has errors of its own, which are not the cause.
    script = _AFTER_SCRIPT.split(log, maxsplit=1)[0][-SCRIPT_TAIL_CHARACTERS:]
    lines = mask("\n".join([script, *_VERDICT.findall(log)])).splitlines()
    return [line[:MAX_LINE_CHARACTERS] for line in lines if line.strip()]


def cause_in(lines: list[str]) -> str:
    """The line that best names the error, or nothing."""
    for sign in _SIGNS:
        for line in reversed(lines):
            if sign.search(line) and (sign is _VERDICT or not _NO_CAUSE.search(line)):
                return line.strip()
    return ""
