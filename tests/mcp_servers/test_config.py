import pytest

from services.core import DaywardError
from services.mcp.config import read_entries
from tests.support.in_process import shown

FILE = """{
  "mcpServers": {
    "off": {"disabled": true, "args": 5},
    "files": {
      "command": "npx",
      "env": {"PORT": 80, "KEY": "secret-value"},
      "args": ["-y"]
    }
  }
}"""


def test_a_file_from_another_program_is_read(tmp_path):
    path = tmp_path / "mcp.json"
    path.write_text(FILE, encoding="utf-8-sig", newline="\r\n")
    [(name, entry)] = read_entries(path).items()
    assert (name, entry.env["PORT"], entry.is_read_only("any")) == ("files", "80", False)


def test_a_server_that_is_not_enabled_stays_off(tmp_path):
    (path := tmp_path / "mcp.json").write_text(FILE.replace('"args": ["-y"]', '"enabled": false'))
    assert read_entries(path) == {}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('["-y"]', '["-y"],', "line 7: Illegal trailing comma"),
        ('"npx"', "“npx”", "line 5: .*straight double quotes"),
        ('["-y"]', '"-y"', "line 7: files.args: Input should be a valid list"),
        ('"command"', '"comand"', 'line 4: files: give either "command" or "url"'),
        ('"args": ["-y"]', '"readOnly": "yes"', "line 7: files.readOnly"),
        ('"args": ["-y"]', '"type": "sse"', "line 7: files.type: .*'streamable-http'"),
        ("secret-value", "${secret-value}", "line 4: .*write the value itself"),
        ('"args": ["-y"]', '"headers": {"Key": "secret-value\u00a0"}', "line 4: .*invisible character"),
        ('"off"', '"files"', 'line 4: "files" is given twice'),
        ("mcpServers", "servers", "line 1: it must have the form"),
    ],
)
def test_a_fault_is_named_with_its_line_and_without_values(tmp_path, old, new, message):
    path = tmp_path / "mcp.json"
    path.write_text(FILE.replace(old, new), encoding="utf-8")
    with pytest.raises(DaywardError, match=message) as raised:
        read_entries(path)
    assert "secret-value" not in str(raised.value)


async def test_a_wrong_file_stops_nothing_else(owner):
    assert "No MCP server is set up" in shown(*await owner.command("/mcp"))
    owner.app.mcp.path.write_text("{\n[")
    await owner.restart().recover()
    assert "mcp.json, line 2" in shown(*await owner.command("/mcp"))
    assert shown(*await owner.say("Hi")) == "Hello."
