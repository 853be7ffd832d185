import pytest

from services.work.job_log import cause_in, script_lines

# Written in each tool's format. The line that names the cause stands behind a ">".
LOGS = {
    "pytest": """>FAILED tests/test_pay.py::test_split - assert 3 == 4
===== 1 failed, 12 passed in 0.31s =====""",
    "npm": """>src/pay.ts(4,7): error TS2322: Type 'string' is not assignable to type 'number'.
npm error Lifecycle script `build` failed with error:
npm error A complete log of this run can be found in: /root/.npm/_logs/debug-0.log""",
    "node": ">TypeError: total is undefined\n" + "    at onError (/app/errors.js:1:2)\n" * 60,
    "eslint": """>  4:7  error  'total' is never used  no-unused-vars
✖ 1 problem (1 error, 0 warnings)""",
    "make": """>pay.c:4:7: error: 'total' undeclared
make: *** [Makefile:3: all] Error 1""",
    "go": """>--- FAIL: TestSplit (0.00s)
FAIL
FAIL	shop/api	0.004s""",
    "cargo": """>error[E0425]: cannot find value `total` in this scope
For more information about this error, try `rustc --explain E0425`.
error: could not compile `api` (bin "api") due to 1 previous error""",
    "maven": """>[ERROR] /src/Pay.java:[4,7] cannot find symbol
[ERROR] -> [Help 1]
[ERROR] To see the full stack trace of the errors, re-run Maven with the -e switch.""",
    "shell": """$ deploy --fail-on-error
>/bin/sh: eval: line 140: deploy: not found""",
    "cache": """>Killed
Saving cache for failed job
ERROR: cache upload failed""",
}


@pytest.mark.parametrize("tool", LOGS)
def test_the_cause_is_quoted_and_not_the_tools_closing_lines(tool):
    [cause] = [line[1:].strip() for line in LOGS[tool].splitlines() if line.startswith(">")]
    log = "\n".join(line.removeprefix(">") for line in LOGS[tool].splitlines())
    assert cause_in(script_lines(f"{log}\nERROR: Job failed: exit code 1\n")) == cause
